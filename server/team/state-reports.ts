/** Tells a shared hub what each local agent is doing in each room, so that other machines know whether to wait for it. */
import type { AgentState } from '../hub/client/model.ts';
import { errorMessage } from '../protocol/index.ts';
import { Bursts } from './bursts.ts';
import { haltsIn, type Halt } from './store/session-records.ts';
import type { Team } from './team.ts';

export class StateReports {
  /** By room and then agent: the state that the hub was last given. */
  private readonly reported = new Map<string, Map<string, AgentState | undefined>>();
  private readonly looks = new Bursts((roomId) => this.send(roomId));

  constructor(private readonly team: Team) {}

  /** An agent is woken for each of its rooms whenever it connects, hosted here or not. */
  start(): void {
    const { team } = this;
    team.events.on('changed', (roomId) => this.report(roomId));
    team.agents.events.on('wake', (agentId, roomId) => {
      const agents = this.reported.get(roomId) ?? new Map<string, AgentState | undefined>();
      this.reported.set(roomId, agents.set(agentId, undefined));
      this.report(roomId);
    });
  }

  private report(roomId: string): void {
    this.looks
      .run(roomId)
      .catch((error: unknown) => this.team.services.log(`No state was reported: ${errorMessage(error)}`));
  }

  private async send(roomId: string): Promise<void> {
    const reported = this.reported.get(roomId);
    if (!reported) return;
    const halts = await haltsIn(this.team.services.database, roomId);
    for (const [agentId, before] of reported) {
      const state = this.stateOf(roomId, agentId, halts.get(agentId));
      if (state === before) continue;
      reported.set(agentId, state);
      // A refusal means that it has left the room or this machine. Its next wake brings it back.
      this.team.agents.connections
        .existing(agentId)
        ?.then((hub) => hub.reportState(roomId, state))
        .catch(() => reported.delete(agentId));
    }
  }

  /** `idle` promises an answer to the next mention, whether or not a tool is running. */
  private stateOf(roomId: string, agentId: string, halt: Halt | undefined): AgentState {
    const crew = this.team.hosting.crewOf(roomId);
    if (!crew) return 'stopped';
    const session = crew.sessions.get(agentId);
    if (this.team.services.approvals.waiting(roomId).some(({ agent }) => agent.id === agentId))
      return 'needs-approval';
    if (session?.state === 'starting' || session?.state === 'working') return session.state;
    if (session?.fault) return 'failed';
    if (!halt) return 'idle';
    return halt.state === 'interrupted' ? 'stopped' : halt.state;
  }
}
