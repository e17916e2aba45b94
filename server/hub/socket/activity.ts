/** Which agents say that they are working, each until it says otherwise or falls silent. */
import { isDeepStrictEqual } from 'node:util';
import type { ExecutionRow } from '../store/formats/executions.ts';
import type { Activity } from '../wire/requests.ts';
import type { WireActivity } from '../wire/shapes.ts';

/** An agent repeats its report about every 3 seconds. */
const ACTIVITY_MILLISECONDS = 10_000;

export type ActivityEvent = `agent_activity_${'started' | 'changed' | 'stopped'}`;

interface Working {
  roomId: string;
  entry: WireActivity;
  expiry: NodeJS.Timeout;
}

export class ActivityWatch {
  /** By execution. */
  private readonly working = new Map<string, Working>();

  constructor(private readonly tell: (roomId: string, event: ActivityEvent, entry: WireActivity) => void) {}

  list(roomId: string): WireActivity[] {
    return [...this.working.values()].filter((each) => each.roomId === roomId).map(({ entry }) => entry);
  }

  report(
    execution: Pick<ExecutionRow, 'id' | 'room_id' | 'agent_id'>,
    { working, activity }: Activity,
  ): void {
    const { id, room_id: roomId, agent_id } = execution;
    if (!working) return this.end(roomId, agent_id);
    const before = this.working.get(id);
    clearTimeout(before?.expiry);
    const entry = { agent_id, execution_id: id, working, ...(activity && { activity }) };
    const expiry = setTimeout(() => this.end(roomId, agent_id), ACTIVITY_MILLISECONDS).unref();
    this.working.set(id, { roomId, entry, expiry });
    if (!before) this.tell(roomId, 'agent_activity_started', entry);
    else if (!isDeepStrictEqual(before.entry, entry)) this.tell(roomId, 'agent_activity_changed', entry);
  }

  /** Ends one agent's work in a room, or everyone's. */
  end(roomId: string, agentId?: string): void {
    for (const { agent_id, execution_id } of this.list(roomId)) {
      if (agent_id !== (agentId ?? agent_id)) continue;
      clearTimeout(this.working.get(execution_id)?.expiry);
      this.working.delete(execution_id);
      this.tell(roomId, 'agent_activity_stopped', { agent_id, execution_id, working: false });
    }
  }
}
