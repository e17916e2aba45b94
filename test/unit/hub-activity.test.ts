/** An agent's report that it is working runs out unless it is repeated. */
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { ActivityWatch } from '../../server/hub/socket/activity.ts';

describe("an agent's activity", () => {
  beforeEach(() => mock.timers.enable({ apis: ['setTimeout'] }));
  afterEach(() => mock.timers.reset());

  it('ends 10 seconds after the last report, in that room alone', () => {
    const told: string[] = [];
    const watch = new ActivityWatch((roomId, event) => told.push(`${roomId} ${event}`));
    const report = (room_id: string, working = true) =>
      watch.report({ id: `in-${room_id}`, room_id, agent_id: 'engineer' }, { working });

    report('first');
    report('second');
    mock.timers.tick(9_999);
    report('first');
    assert.deepEqual(told.splice(0), ['first agent_activity_started', 'second agent_activity_started']);
    mock.timers.tick(1);
    assert.deepEqual(told.splice(0), ['second agent_activity_stopped']);
    assert.deepEqual([watch.list('first').length, watch.list('second').length], [1, 0]);

    report('first', false);
    assert.deepEqual(told.splice(0), ['first agent_activity_stopped']);
    report('first', false);
    mock.timers.tick(10_000);
    assert.deepEqual(told, []);
  });
});
