import assert from 'node:assert/strict';
import { toRows } from '../../client/ui/room/rows.ts';

describe("a room's rows", () => {
  const agent = { id: 'engineer', name: 'Engineer' };
  const note = { type: 'text', id: 'note', at: 2, agent, text: 'Done.', streaming: true };
  const message = (at: number) => ({ type: 'message', id: 'message', at, from: agent, text: 'Done.' });
  const idsOf = (entries: any[]) => toRows(entries, []).map(({ id }) => id);

  it('show closing text once while both its note and its message are held', () => {
    assert.deepEqual(idsOf([note, message(3)]), ['message']);
  });

  it('show a note that only repeats an earlier message', () => {
    assert.deepEqual(idsOf([message(1), note]), ['message', 'note']);
  });
});
