/** The sidebar's drafts, keys and rows. */
import assert from 'node:assert/strict';
import { fieldKeys } from '../../client/ui/keys.ts';
import { toRows } from '../../client/ui/room/rows.ts';
import { Drafts, type Draft } from '../../client/ui/state/drafts.ts';
import { limits, type Entry } from '../../server/protocol/index.ts';

function createDrafts(shelf = new Map<string, Draft>(), saved: Record<string, Draft> = {}) {
  return new Drafts(saved, (roomId) => ({
    read: async () => shelf.get(roomId) ?? null,
    async write(draft) {
      if (draft) shelf.set(roomId, draft);
      else shelf.delete(roomId);
    },
  }));
}

describe('drafts', () => {
  it('brings a draft back after a restart, with its key, and not once it is sent', async () => {
    const shelf = new Map<string, Draft>();
    const before = createDrafts(shelf);
    await before.restore('room');
    before.write('room', 'one');
    before.flush();
    const after = createDrafts(shelf);
    await after.restore('room');
    assert.deepEqual(after.all.value, before.all.value);
    await after.send('room', async () => {});
    assert.equal(shelf.size, 0);
  });

  it('loses neither a stored draft nor what was typed before it was read', async () => {
    const drafts = createDrafts(new Map([['room', { text: 'stored', idempotencyKey: 'key' }]]));
    drafts.write('room', 'typed');
    drafts.flush();
    await drafts.restore('room');
    assert.equal(drafts.text('room'), 'stored\n\ntyped');
  });

  it("prefers the page's own copy after a reload", async () => {
    const shelf = new Map([['room', { text: 'o', idempotencyKey: 'older' }]]);
    const drafts = createDrafts(shelf, { room: { text: 'one', idempotencyKey: 'newer' } });
    await drafts.restore('room');
    assert.equal(drafts.text('room'), 'one');
  });

  it("takes another page's draft, but never over a change that is not stored yet", async () => {
    const shelf = new Map<string, Draft>();
    const [first, second] = [createDrafts(shelf), createDrafts(shelf)];
    await Promise.all([first.restore('room'), second.restore('room')]);
    first.write('room', 'one');
    first.flush();
    await second.restore('room');
    assert.deepEqual(second.all.value, first.all.value);

    first.write('room', 'one two');
    await second.send('room', async () => {});
    await first.restore('room');
    assert.equal(first.text('room'), 'one two');
  });

  it('keeps what is typed while a send is on its way', async () => {
    const drafts = createDrafts();
    drafts.write('room', 'one');
    await drafts.send('room', async () => drafts.write('room', 'one two'));
    assert.equal(drafts.text('room'), 'two');
  });

  it('sends files without text, under one key until the files change', async () => {
    const drafts = createDrafts();
    const sent: Draft[] = [];
    for (const ids of [['a'], ['a'], ['a', 'b']]) {
      const lose = (draft: Draft) => Promise.reject(new Error(`lost ${sent.push(draft)}`));
      await assert.rejects(drafts.send('room', lose, ids), /lost/);
    }
    assert.deepEqual(sent[1], sent[0]);
    assert.deepEqual(sent[2]?.attachmentIds, ['a', 'b']);
    assert.notEqual(sent[2]?.idempotencyKey, sent[0]?.idempotencyKey);
  });

  it('keeps a draft whose send failed, and its key until the words change', async () => {
    const drafts = createDrafts();
    const sent: Draft[] = [];
    const lose = (draft: Draft) => {
      sent.push(draft);
      return Promise.reject(new Error('lost'));
    };
    drafts.write('room', 'one');
    await assert.rejects(drafts.send('room', lose), /lost/);
    await assert.rejects(drafts.send('room', lose), /lost/);
    drafts.write('room', 'two');
    await assert.rejects(drafts.send('room', lose), /lost/);

    assert.deepEqual(sent[1], sent[0]);
    assert.notEqual(sent[2]?.idempotencyKey, sent[0]?.idempotencyKey);
    assert.equal(drafts.text('room'), 'two');
  });

  it('clears only the draft that was sent', async () => {
    const drafts = createDrafts();
    drafts.write('room', 'one');
    drafts.write('other', 'two');
    await drafts.send('room', async () => {});
    await drafts.send('other', async () => drafts.write('other', 'three'));
    assert.deepEqual([drafts.text('room'), drafts.text('other')], ['', 'three']);
  });

  it('sends neither blank text nor text over the limit', async () => {
    const drafts = createDrafts();
    drafts.write('blank', ' \n');
    await drafts.send('blank', () => assert.fail('sent'));
    drafts.write('long', 'a'.repeat(limits.messageCharacters + 1));
    await assert.rejects(
      drafts.send('long', () => assert.fail('sent')),
      /200,001 characters.*200,000/,
    );
    assert.equal(drafts.text('long').length, limits.messageCharacters + 1);
  });
});

describe('keys in a text field', () => {
  const cases: [name: string, press: object, expected: string[]][] = [
    ['Enter submits', {}, ['submit']],
    ['Escape cancels', { key: 'Escape' }, ['cancel']],
    ['Shift+Enter is left to the field', { shiftKey: true }, []],
    ['Enter during a composition does nothing', { isComposing: true }, []],
    ['Enter that ends a composition does nothing', { keyCode: 229 }, []],
  ];
  for (const [name, press, expected] of cases) {
    it(name, () => {
      const calls: string[] = [];
      const handle = fieldKeys(
        () => calls.push('submit'),
        () => calls.push('cancel'),
      );
      handle({
        key: 'Enter',
        keyCode: 13,
        isComposing: false,
        shiftKey: false,
        preventDefault() {},
        ...press,
      });
      assert.deepEqual(calls, expected);
    });
  }
});

describe('timeline rows', () => {
  const call = (id: string, name: string): Entry => ({
    type: 'tool',
    id,
    at: 0,
    agent: { id: name, name },
    turnId: name,
    kind: 'read',
    name: 'Read',
    summary: id,
    state: 'done',
    output: '',
  });

  it("folds each run of one agent's calls", () => {
    const notice: Entry = { type: 'notice', id: 'notice', at: 0, level: 'info', text: 'Paused.' };
    const rows = toRows(
      [call('a', 'Architect'), call('b', 'Architect'), call('c', 'Engineer'), notice, call('d', 'Engineer')],
      [],
    );
    assert.deepEqual(
      rows.map((row) => (row.type === 'tools' ? row.calls.map(({ id }) => id) : row.id)),
      [['a', 'b'], ['c'], 'notice', ['d']],
    );
  });
});
