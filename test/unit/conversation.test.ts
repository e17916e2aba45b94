import assert from 'node:assert/strict';
import fc from 'fast-check';
import { clip } from '../../server/team/clip.ts';
import { mentionedIn } from '../../server/team/conversation/addressing.ts';
import { closingRecipients, ClosingText } from '../../server/team/conversation/closing-text.ts';
import { asksQuestion, findMentions } from '../../server/team/conversation/mentions.ts';
import {
  afterReceiving,
  afterSending,
  afterTurn,
  noObligations,
} from '../../server/team/conversation/obligations.ts';
import { describeSituation, renderPrompt } from '../../server/team/conversation/prompt.ts';

const member = (name: string, role: any = null) =>
  ({ id: name, name, kind: role ? 'agent' : 'person', ownerId: 'user', role }) as const;
const [user, architect, engineer, consultant] = [
  member('user'),
  member('Architect', 'architect'),
  member('Engineer', 'engineer'),
  member('Consultant', 'consultant'),
];
const participants = [
  user,
  architect,
  engineer,
  consultant,
  member('Engineer-2', 'engineer'),
  member('Prüfer', 'custom'),
];
const room: any = { participants, leadId: 'Architect', ownerId: 'user' };
const seeded = { seed: 20, numRuns: 300 };

describe('mentions in a typed message', () => {
  for (const [text, expected] of [
    ['@Engineer go', ['Engineer']],
    ['ask @engineer, then @CONSULTANT.', ['Engineer', 'Consultant']],
    ['\uFEFF @Engineer-2\r\ngo', ['Engineer-2']],
    ["(@Engineer's turn) **@Architect** _@Consultant_", ['Engineer', 'Architect', 'Consultant']],
    ['@Pru\u0308fer go', ['Prüfer']],
    ['see @Engineers and @Engineer-3', []],
    ['mail team@Engineer or open https://example.invalid/@Engineer', []],
    ['@engineer/utils and @user.name are broken', []],
    ['`@Engineer` and\n```js\n@Architect\n```\n@Consultant', ['Consultant']],
    ['`@Override` is missing', []],
    ['Fix it.\n@Override is missing', []],
  ] as const) {
    it(JSON.stringify(text), () =>
      assert.deepEqual(
        mentionedIn(text, participants).map(({ name }) => name),
        expected,
      ),
    );
  }

  for (const text of ['@Enginer go', '  **@Enginer** go', '@Architect, @Enginer go']) {
    it(`refuses ${JSON.stringify(text)}`, () => {
      assert.throws(() => mentionedIn(text, participants), {
        reason: 'unknown-name',
        message: /"Enginer".*Engineer/,
      });
    });
  }

  it('finds only words that follow an @ in the text', () => {
    const piece = fc.constantFrom(
      '@',
      '@Engineer',
      '@x',
      '`',
      '```',
      '*',
      '_',
      '\n',
      ' ',
      '. ',
      '-2',
      '😀',
      'İ',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
        const text = pieces.join('');
        for (const { word } of findMentions(text, participants))
          assert.match(text, new RegExp(`@[*_]*${word}`));
      }),
      seeded,
    );
  });

  it('reads a question mark only in prose', () => {
    const texts = ['Which one?', '**Why?** I wonder.', 'Use `a ? b : c`.', 'See /page?x=1', 'どれ？'];
    assert.deepEqual(texts.map(asksQuestion), [true, true, false, false, true]);
  });
});

describe('whether closing text is posted', () => {
  const call = (name: string, kind = 'room', isError = false) => [
    { type: 'tool-use', id: name, kind, name },
    { type: 'tool-result', id: name, isError },
  ];
  const text = (words: string) => ({ type: 'text-delta', blockId: words, text: words });
  const taken = { type: 'input-taken' };
  for (const [title, events, expected] of [
    [
      'only what follows the last tool call',
      [text('Looking.'), call('Read', 'read'), text('A'), text('B')],
      'A\n\nB',
    ],
    ['not after send_message', [call('send_message'), text('Sent.')], undefined],
    ['not after no_reply', [call('no_reply'), text('Nothing.')], undefined],
    [
      "not when only Band's tools follow the send",
      [call('send_message'), call('update_task'), text('Sent.')],
      undefined,
    ],
    ['after a send that was refused', [call('send_message', 'room', true), text('Failed.')], 'Failed.'],
    [
      'after work that follows the send',
      [call('send_message'), call('Bash', 'command'), text('Done.')],
      'Done.',
    ],
    [
      'after a message that follows the send',
      [call('send_message'), taken, text('Also done.')],
      'Also done.',
    ],
    [
      'after work begun beside the send',
      [call('send_message')[0], call('Bash', 'command'), call('send_message')[1], text('Done.')],
      'Done.',
    ],
  ] as const) {
    it(title, () => {
      const closing = new ClosingText();
      for (const event of events.flat()) closing.observe(event as never);
      assert.equal(closing.spoke ? undefined : closing.text, expected);
    });
  }
});

describe('whom closing text goes to', () => {
  const recipients = (agentId: string, text: string, context: object = {}) =>
    closingRecipients(text, {
      agentId,
      room,
      incoming: [],
      tasks: [],
      obligations: noObligations,
      ...context,
    });

  for (const [text, expected] of [
    ['@Engineer fix it.', ['Engineer']],
    ['Good. **@Engineer**, go on! @Consultant review it.', ['Engineer', 'Consultant']],
    ['Plan:\n- @Engineer builds\n2. _@Consultant_ reviews', ['Engineer', 'Consultant']],
    ['@Engineer and @Engineer-2: split it.', ['Engineer', 'Engineer-2']],
    ['I asked @Engineer, and @Consultant agreed.', ['user']],
    ['> @Engineer fix it\n```\n@Consultant\n```', ['user']],
    ['@Architect @Nobody done.', ['user']],
  ] as const) {
    it(`from the lead: ${JSON.stringify(text)}`, () =>
      assert.deepEqual(recipients('Architect', text), expected));
  }

  it('from the lead: also the teammate who woke it, after a question or with a task in progress', () => {
    const woken = (question: boolean, status: string) =>
      recipients('Architect', 'Yes.', {
        incoming: [{ sender: engineer, question }],
        tasks: [{ status, assignees: [engineer] }],
      });
    assert.deepEqual(woken(true, 'in_review'), ['user', 'Engineer']);
    assert.deepEqual(woken(false, 'in_progress'), ['user', 'Engineer']);
    assert.deepEqual(woken(false, 'in_review'), ['user']);
  });

  const hears =
    (sender, id = sender.id) =>
    (before) =>
      afterReceiving(before, { id, sender });
  const sends =
    ({ id }, question: any = 'none') =>
    (before) =>
      afterSending(before, [id], question);
  const ends =
    (...declined: string[]) =>
    (before) =>
      afterTurn(before, declined);
  for (const [title, steps, expected] of [
    ['the oldest request', [hears(consultant), hears(architect)], 'Consultant'],
    [
      'the next, once that is answered',
      [hears(consultant), hears(architect), sends(consultant)],
      'Architect',
    ],
    [
      'a request that it only asked back about',
      [hears(user), hears(architect), sends(user, 'declared')],
      'user',
    ],
    [
      'not a reply to its own question',
      [hears(architect), sends(architect), sends(consultant, 'apparent'), ends(), hears(consultant)],
      'Architect',
    ],
    [
      "not an earlier turn's feedback on its own hand-off",
      [hears(user), sends(consultant), ends(), hears(consultant), sends(user), ends(), hears(architect)],
      'Architect',
    ],
    [
      'not a message that it declined',
      [hears(consultant), ends('Consultant'), hears(architect)],
      'Architect',
    ],
    [
      'a request that it fell silent on while waiting',
      [hears(user), sends(consultant, 'declared'), ends('user'), hears(consultant), hears(architect)],
      'user',
    ],
    [
      'not a repeat that it has answered',
      [hears(consultant), sends(consultant), hears(consultant), hears(architect)],
      'Architect',
    ],
    ['the last one to ask, after a progress note', [hears(user), sends(user)], 'user'],
    ['the lead, when the asker has left', [hears(member('Removed', 'engineer'))], 'Architect'],
  ] as const) {
    it(`from anyone else: ${title}`, () => {
      const obligations = steps.reduce((before, step) => step(before), noObligations);
      assert.deepEqual(recipients('Engineer', 'Done.', { obligations }), [expected]);
    });
  }
});

describe('what a model is given', () => {
  it('holds exactly one message tag, whatever the text or the name', () => {
    const piece = fc.constantFrom(
      '<',
      '</',
      '< ',
      'band-message-',
      'BAND-NOTE-',
      'system-reminder',
      '>',
      '"',
      '\n',
      ' from="user"',
    );
    const hostile = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(hostile, hostile, (text, name) => {
        const message: any = {
          sender: { name, kind: 'agent' },
          sequence: 1,
          mentions: [],
          text,
          attachments: [{ id: 'file', name }],
        };
        const prompt = renderPrompt([{ message }]);
        assert.equal(prompt.match(/<[\s/]{0,8}(band-|system-reminder)/gi)?.length, 2);
        assert.match(prompt, /^<band-message-\w+ from="(?:[^"\\<>\n]|\\.)*" kind="agent"/);
      }),
      seeded,
    );
  });

  it("keeps the brief small, with the agent's own task in it", () => {
    const tasks: any = Array.from({ length: 500 }, (_, number) => ({
      number,
      subject: 'long '.repeat(200),
      status: 'pending',
      assignees: number === 499 ? [engineer] : [],
    }));
    const brief = describeSituation(room, 'Engineer', tasks);
    assert.ok(brief.length < 4096);
    assert.match(brief, /#499 \[pending, Engineer\][^]*480 more/);
  });

  it('clips long output to its head and tail, between characters', () => {
    const clipped = clip(`start${'😀'.repeat(1000)}end`, 203);
    assert.ok(Buffer.byteLength(clipped) <= 203);
    assert.match(clipped, /^start(😀)+\n… [\d,]+ bytes left out …\n(😀)+end$/u);
  });
});
