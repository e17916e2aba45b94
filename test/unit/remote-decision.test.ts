/** What an execution record asks for, and each reason for which a Play starts nothing. */
import assert from 'node:assert/strict';
import type { Execution } from '../../server/hub/client/model.ts';
import {
  decidePlay,
  playRefusals,
  stepOf,
  type Checkpoint,
  type PlayFacts,
  type PlayRefusal,
  type Step,
} from '../../server/team/remote/decision.ts';

const execution = (revision: number, id = 'first'): Execution => ({
  id,
  agentId: 'agent',
  roomId: 'room',
  revision,
  stoppedAt: revision % 2 === 1 ? 1000 : null,
  stoppedById: null,
});
const seen = (revision: number): Checkpoint => ({
  executionId: 'first',
  revision,
  stopped: revision % 2 === 1,
});

describe('the step from a checkpoint to an execution record', () => {
  const cases: [string, Checkpoint | undefined, Execution[], Step][] = [
    ['no execution', seen(1), [], 'absent'],
    ['a first sight of a Stop', undefined, [execution(1)], 'stopped'],
    ['a Stop of another execution', seen(0), [execution(0), execution(1, 'second')], 'stopped'],
    ['a first sight of a played agent', undefined, [execution(2)], 'baseline'],
    ['a Stop and a Play that both passed unseen', seen(0), [execution(2)], 'running'],
    ['a Play after a Stop that was seen', seen(1), [execution(2)], 'resumed'],
    ['several rounds after a Stop that was seen', seen(1), [execution(4)], 'resumed'],
    ['a record that went back, as after a restore', seen(3), [execution(2)], 'ambiguous'],
    ['a marker that went with no Play', seen(1), [{ ...execution(1), stoppedAt: null }], 'ambiguous'],
    ['a new execution', seen(1), [execution(2, 'second')], 'ambiguous'],
    ['two executions', seen(1), [execution(2), execution(0, 'second')], 'ambiguous'],
  ];
  for (const [name, checkpoint, executions, step] of cases)
    it(`is ${step} for ${name}`, () => assert.equal(stepOf(checkpoint, executions), step));
});

describe('the decision on a Play', () => {
  const window = {
    root: '/app',
    isMultiRoot: false,
    trusted: true,
    isBarredAsRemote: false,
    hasChanged: false,
  };
  const takeover: PlayFacts = {
    step: 'resumed',
    isMember: true,
    isComplete: true,
    hasSeat: false,
    isManaged: true,
    window,
    bindings: ['/app', '/app'],
    samples: ['disconnected', 'disconnected'],
  };
  const ofEveryStart: [PlayRefusal, Partial<PlayFacts>][] = [
    ['not-resumed', { step: 'baseline' }],
    ['not-resumed', { step: 'running' }],
    ['not-resumed', { step: 'stopped' }],
    ['ambiguous-history', { step: 'ambiguous' }],
    ['not-member', { isMember: false }],
    ['not-member', { step: 'absent' }],
    ['incomplete', { isComplete: false }],
    ['unmanaged', { isManaged: false }],
  ];
  const ofTakeover: [PlayRefusal, Partial<PlayFacts>][] = [
    ['no-root', { window: undefined }],
    ['other-window', { window: { ...window, hasChanged: true } }],
    ['multi-root', { window: { ...window, isMultiRoot: true } }],
    ['remote-window', { window: { ...window, isBarredAsRemote: true } }],
    ['untrusted', { window: { ...window, trusted: false } }],
    ['unbound', { bindings: [] }],
    ['incomplete-binding', { bindings: ['/app', null] }],
    ['foreign-root', { bindings: ['/other'] }],
    ['mixed-roots', { bindings: ['/app', '/other'] }],
    ['connected', { samples: ['connected'] }],
    ['connected', { samples: ['connected', 'disconnected'] }],
    ['flapping', { samples: ['disconnected', 'connected'] }],
    ['unknown-presence', { samples: ['unknown'] }],
    ['unknown-presence', { samples: ['disconnected', 'unknown'] }],
  ];

  it('takes over only after the second sample', () => {
    const after = (count: number) => decidePlay({ ...takeover, samples: takeover.samples.slice(0, count) });
    assert.deepEqual([0, 1, 2].map(after), [{ action: 'sample' }, { action: 'sample' }, { action: 'start' }]);
  });

  for (const [reason, change] of [...ofEveryStart, ...ofTakeover]) {
    it(`refuses as ${reason}: ${JSON.stringify(change)}`, () => {
      const refusal = { action: 'refuse', reason };
      assert.deepEqual(decidePlay({ ...takeover, ...change }), refusal);
      // An agent that was running in the room needs no takeover.
      const holdsAlways = ofEveryStart.some(([one]) => one === reason);
      assert.deepEqual(
        decidePlay({ ...takeover, ...change, hasSeat: true }),
        holdsAlways ? refusal : { action: 'start' },
      );
    });
  }

  it('has a case for every refusal', () => {
    const covered = new Set([...ofEveryStart, ...ofTakeover].map(([reason]) => reason));
    assert.deepEqual([...covered].sort(), Object.keys(playRefusals).sort());
  });
});
