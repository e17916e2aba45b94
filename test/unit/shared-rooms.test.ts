/** A room with several owners: its state when agents run elsewhere, and the names in it. */
import assert from 'node:assert/strict';
import type { HubParticipant, HubRoom, Member } from '../../server/hub/client/model.ts';
import type { RoomState } from '../../server/protocol/index.ts';
import { mentionedIn, requireByName } from '../../server/team/conversation/addressing.ts';
import { withDistinctNames } from '../../server/team/conversation/namesakes.ts';
import { Patience } from '../../server/team/patience.ts';
import { stateOf } from '../../server/team/room-status.ts';

const person = (id: string, name: string): Member => ({ id, name, kind: 'person', ownerId: id });
const agent = (id: string, name: string, ownerId: string): Member => ({ id, name, kind: 'agent', ownerId });

describe('a room whose messages are for an agent elsewhere', () => {
  type Backlog = Partial<HubRoom['backlog'][number]>;
  const execution = { id: 'e', agentId: 'a', roomId: 'r', stoppedAt: 1, stoppedById: 'p', revision: 1 };
  const roomWith = (facts: Partial<HubParticipant>, backlog: Backlog) => ({
    participants: [{ ...agent('a', 'Engineer', 'p'), role: null, ...facts }],
    backlog: [{ agentId: 'a', waiting: 0, inTurn: 0, failed: 0, ...backlog }],
    pause: null,
  });
  const connected = { presence: 'connected' } as const;
  const cases: [Partial<HubParticipant>, Backlog, RoomState, RegExp?][] = [
    [{ ...connected, state: 'idle' }, { waiting: 1 }, 'working'],
    [{ ...connected, state: 'working' }, { inTurn: 1 }, 'working'],
    [{ ...connected, state: 'needs-approval' }, { waiting: 1 }, 'working'],
    [connected, { waiting: 1 }, 'working'],
    [{}, { inTurn: 1 }, 'working'],
    [{}, { waiting: 1 }, 'waiting', /does not run on this machine\./],
    [{ presence: 'disconnected' }, { inTurn: 1 }, 'waiting', /is not connected/],
    [{ ...connected, state: 'stopped' }, { waiting: 1 }, 'waiting', /not running it in this room/],
    [{ ...connected, state: 'paused' }, { waiting: 1 }, 'waiting', /has paused on its machine/],
    [{ ...connected, state: 'failed' }, { failed: 1, failure: 'No credit.' }, 'failed', /^No credit\./],
    [{ ...connected, state: 'working', execution }, { inTurn: 1 }, 'interrupted', /until it is played/],
  ];
  for (const [facts, backlog, expected, why] of cases) {
    it(`is ${expected} with ${JSON.stringify([facts, backlog])}`, () => {
      const { state, detail } = stateOf({ room: roomWith(facts, backlog), local: new Map(), hosted: true });
      assert.equal(state, expected);
      assert.match(detail ?? '', why ?? /^$/);
    });
  }

  it('waits a while for one that is gone, but not for one that was stopped', () => {
    const patience = new Patience(() => undefined);
    const lasts = (facts: Partial<HubParticipant>) =>
      patience.lasts({ id: 'r', lastSequence: 1, ...roomWith(facts, { inTurn: 1 }) }, () => false);
    assert.deepEqual([lasts({ presence: 'disconnected' }), lasts({ execution })], [true, false]);
  });
});

describe('names that two owners share', () => {
  const members = withDistinctNames([
    person('1111-1', 'owner'),
    person('2222-2', 'team mate'),
    agent('a', 'Engineer', '1111-1'),
    agent('b', 'engineer', '2222-2'),
    agent('c', 'Architect', '2222-2'),
  ]);
  const idsIn = (text: string) => mentionedIn(text, members).map(({ id }) => id);

  it('take their owners, and no other name changes', () => {
    assert.deepEqual(
      members.map(({ name }) => name),
      ['owner', 'team mate', 'owner/Engineer', 'team mate/engineer', 'Architect'],
    );
  });

  it('are addressed in full, as any agent can be', () => {
    assert.deepEqual(idsIn('@Team Mate/Engineer, ask @owner/engineer. Then @owner.'), ['b', 'a', '1111-1']);
    assert.deepEqual(idsIn('@Architect or @team mate/Architect'), ['c']);
  });

  it('are never guessed, wherever they stand', () => {
    const refusal = /Several here are named "Engineer"\. Use one of: owner\/Engineer, team mate\/engineer\./;
    assert.throws(() => idsIn('Please ask @Engineer first.'), refusal);
    assert.throws(() => requireByName(members, 'Engineer'), refusal);
  });

  it('tell people apart by the start of their ids, and an agent from a person', () => {
    const names = withDistinctNames([
      person('1111-1', 'owner'),
      person('2222-2', 'Owner'),
      person('3333-3', 'reviewer'),
      agent('a', 'Reviewer', '1111-1'),
    ]).map(({ name }) => name);
    assert.deepEqual(names, ['owner-1111', 'Owner-2222', 'reviewer', 'owner-1111/Reviewer']);
  });
});
