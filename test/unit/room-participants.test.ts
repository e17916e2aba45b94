/** Who is offered Stop, Play and removal for an agent that runs elsewhere, and how names find members. */
import assert from 'node:assert/strict';
import { requireMember } from '../../server/editor/rooms/members.ts';
import { withHubFacts } from '../../server/editor/rooms/participants.ts';
import type { HubParticipant, HubRoom } from '../../server/hub/client/model.ts';

const person = (id: string, name = id): HubParticipant => ({
  id,
  name,
  kind: 'person',
  ownerId: id,
  role: null,
});
const agent = { id: 'agent', name: 'Engineer', kind: 'agent', role: null } as const;

function roomWith(stoppedById: string | null): HubRoom {
  const execution = {
    id: 'e',
    agentId: 'agent',
    roomId: 'r',
    stoppedAt: stoppedById ? 5 : null,
    stoppedById,
    revision: 0,
  };
  return {
    id: 'r',
    title: null,
    ownerId: 'owner',
    createdAt: 0,
    updatedAt: 0,
    leadId: 'agent',
    lastSequence: 0,
    pause: null,
    backlog: [],
    openTasks: 0,
    archived: false,
    unread: 0,
    participants: [
      person('owner'),
      person('keeper'),
      person('guest'),
      { ...agent, ownerId: 'keeper', execution },
    ],
  };
}

describe("a room's participants", () => {
  for (const [stoppedBy, viewer, controls] of [
    [null, 'keeper', ['stop', 'remove']],
    [null, 'owner', ['stop', 'remove']],
    [null, 'guest', []],
    ['owner', 'keeper', ['stop', 'play', 'remove']],
    ['owner', 'owner', ['play', 'remove']],
    ['keeper', 'keeper', ['play', 'remove']],
    ['keeper', 'owner', ['remove']],
    ['keeper', 'guest', []],
  ] as const) {
    it(`offer the ${viewer} [${controls.join(', ')}] for the keeper's agent, stopped by ${stoppedBy ?? 'nobody'}`, () =>
      assert.deepEqual(withHubFacts(agent, roomWith(stoppedBy), viewer), {
        ...agent,
        ...(viewer !== 'keeper' && { owner: { id: 'keeper', name: 'keeper' } }),
        ...(stoppedBy && { stopped: { at: 5, by: stoppedBy } }),
        remote: { presence: 'unknown', state: null },
        controls,
      }));
  }

  it('are found by id or by name in any case, and never by a guess between two', () => {
    const people = [person('1', 'Guest'), person('2', 'guest'), person('3', 'Owner')];
    assert.deepEqual(
      ['2', '@OWNER'].map((typed) => requireMember(people, typed, 'person').id),
      ['2', '3'],
    );
    assert.throws(() => requireMember(people, 'Guest', 'person'), /Give an id: 1, 2\./);
    assert.throws(() => requireMember(people, 'Stranger', 'person'), /No person is named "Stranger"/);
  });
});
