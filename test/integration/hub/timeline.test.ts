/** The pages that weave a real hub's messages with a real activity log. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import { hubEntry } from '../../../server/editor/rooms/entries.ts';
import { timelinePage, type PageRequest } from '../../../server/editor/rooms/history.ts';
import {
  limits,
  passesFilter,
  type ActivityEntry,
  type Entry,
  type TimelineFilter,
} from '../../../server/protocol/index.ts';
import { ActivityLog } from '../../../server/team/store/activity-log.ts';
import { openTeamDatabase } from '../../../server/team/store/database.ts';
import { RoomRecords } from '../../../server/team/store/room-records.ts';
import { to, useHub } from './fixture.ts';

describe('the timeline', () => {
  const f = useHub();
  let activity: ActivityLog;
  beforeEach(async () => {
    const database = await openTeamDatabase(join(f.folder, 'team.db'));
    f.own({ close: () => database.destroy() });
    await new RoomRecords(database).bind(f.roomId, f.folder);
    activity = new ActivityLog(database);
  });

  const page = (request?: PageRequest) => timelinePage({ hub: f.owner.hub, activity }, f.roomId, request);
  const ids = (entries: Entry[]) => entries.map(({ id }) => id);
  /** Follows both cursors of a page to the room's ends. */
  async function spreadFrom(request: PageRequest) {
    const { filter } = request;
    const pages = [await page(request)];
    for (let earlier; (earlier = pages[0]!.earlier);) pages.unshift(await page({ earlier, filter }));
    for (let later; (later = pages.at(-1)!.later);) pages.push(await page({ later, filter }));
    return pages;
  }
  const localEntry = (type: 'text' | 'tool' | 'notice', id: string, at: number): ActivityEntry => {
    const shared = { id, at, agent: { id: f.engineer.id, name: 'Engineer' }, turnId: 'turn' };
    if (type === 'notice') return { type, id, at, level: 'info', text: id };
    if (type === 'text') return { ...shared, type, text: id, streaming: false };
    return { ...shared, type, kind: 'command', name: 'Bash', summary: id, state: 'done', output: '' };
  };

  it('gives each entry once and in order, from any message, in both directions, behind any filter (SQLite)', async () => {
    const all: Entry[] = [];
    const sequences: number[] = [];
    const kinds = ['owner', 'engineer', 'architect', 'thought', 'report', 'own report'] as const;
    const steps = fc.sample(
      fc.tuple(
        fc.constantFrom(...kinds),
        fc.array(fc.constantFrom('text', 'tool', 'notice'), { maxLength: 3 }),
      ),
      { seed: 3, numRuns: 240 },
    );
    for (const [index, [kind, local]] of steps.entries()) {
      if (kind === 'owner') await f.owner.hub.send(f.roomId, to(f.engineer));
      else if (kind === 'engineer' || kind === 'architect') await f[kind].hub.send(f.roomId, to(f.owner));
      else {
        const { hub } = kind === 'own report' ? f.engineer : f.architect;
        await hub.postEvent(f.roomId, { type: kind === 'thought' ? kind : 'tool_call', content: 'Hmm' });
      }
      const message = (await f.owner.hub.listMessages(f.roomId, { limit: 1 })).messages[0]!;
      if (kind !== 'own report') all.push(hubEntry(message));
      if (message.type === 'text') sequences.push(message.sequence);
      // In the message's own millisecond, where order is hardest to keep, and once for more than a page.
      for (const type of index === 100 ? Array(130).fill('tool') : local) {
        const entry = localEntry(type, `local-${all.length}`, message.at);
        await activity.put(f.roomId, entry);
        all.push(entry);
      }
    }
    all.sort((a, b) => a.at - b.at || Number(a.id.startsWith('local')) - Number(b.id.startsWith('local')));

    const some = <Item>(...items: Item[]) =>
      fc.option(fc.array(fc.constantFrom(...items), { minLength: 1, maxLength: 3 }), {
        nil: undefined,
        freq: 2,
      });
    const filters: fc.Arbitrary<TimelineFilter> = fc.record({
      senderIds: some(f.owner.id, f.engineer.id, f.architect.id),
      types: some<Entry['type']>('message', 'text', 'tool', 'notice', 'approval'),
    });
    const starts = fc.option(fc.constantFrom(...sequences), { nil: undefined });
    await fc.assert(
      fc.asyncProperty(filters, starts, async (filter, around) => {
        const isCentre = (entry: Entry) => entry.type === 'message' && entry.sequence === around;
        const pages = await spreadFrom({ around, filter });
        assert.deepEqual(
          ids(pages.flatMap(({ entries }) => entries)),
          ids(all.filter((entry) => isCentre(entry) || passesFilter(entry, filter))),
        );
      }),
      { seed: 3, numRuns: 30 },
    );

    // A view that has dropped a page gets it back by turning round.
    const newest = await page();
    const before = await page({ earlier: newest.earlier! });
    assert.equal(newest.later, null);
    assert.deepEqual(await page({ later: before.later! }), newest);
  });

  it('keeps every page of the largest messages inside a frame', async () => {
    const text = `${'\u0001'.repeat(limits.messageCharacters - 1)}.`;
    for (let sent = 0; sent < 9; sent++) await f.owner.hub.send(f.roomId, to(f.engineer, text));
    const pages = await spreadFrom({ around: 5 });
    assert.equal(pages.flatMap(({ entries }) => entries).length, 9);
    for (const each of pages) assert.ok(JSON.stringify(each).length < limits.frameBytes);
  });

  it('shows the tool events of an agent elsewhere as tool entries, and its other events as notices', async () => {
    for (const [type, content] of [
      ['tool_call', '{"name":"Bash","args":{"command":"ls"}}'],
      ['tool_result', '{"name":"Bash","output":"No such folder","is_error":true}'],
      ['tool_call', 'Looked around'],
      ['error', 'Out of credit'],
    ] as const)
      await f.architect.hub.postEvent(f.roomId, { type, content });
    assert.deepEqual(
      (await page()).entries.map((entry) =>
        entry.type === 'tool'
          ? [entry.summary, entry.state, entry.output]
          : [entry.type, 'text' in entry && entry.text],
      ),
      [
        ['Bash {"command":"ls"}', 'done', '{"command":"ls"}'],
        ['Result of Bash', 'failed', 'No such folder'],
        ['tool Looked around', 'done', 'Looked around'],
        ['notice', 'Architect: Out of credit'],
      ],
    );
  });

  it('refuses a cursor that it did not make, two cursors, and a message that is not there', async () => {
    assert.deepEqual(await page(), { entries: [], earlier: null, later: null });
    await assert.rejects(page({ later: 'soon' }), { reason: 'invalid-input', message: /Invalid later/ });
    await assert.rejects(page({ earlier: '1.0.0', around: 1 }), {
      reason: 'invalid-input',
      message: /only one/,
    });
    await assert.rejects(page({ around: 1 }), { reason: 'not-found', message: /no message 1/ });
  });
});
