/** What every part of the team shares. */
import type { Environment } from '../harness/coding-agent.ts';
import type { ProcessLedger } from '../harness/processes/ledger.ts';
import type { AgentHub } from '../hub/client/hub.ts';
import type { Member } from '../hub/client/model.ts';
import type { Agent } from '../protocol/index.ts';
import type { SettingsFile } from '../settings/settings.ts';
import type { Approvals } from './approvals/approvals.ts';
import type { MachineBudget } from './budget/machine-budget.ts';
import type { McpAuthorizations } from './mcp/authorizations.ts';
import type { Secrets } from './secrets.ts';
import type { ActivityLog } from './store/activity-log.ts';
import type { Confirmations } from './store/confirmations.ts';
import type { TeamDatabase } from './store/database.ts';
import type { RoomRecords } from './store/room-records.ts';
import type { SessionRecord } from './store/session-records.ts';
import type { TurnCosts } from './store/turn-costs.ts';
import type { RoomWork } from './work/room-work.ts';

export interface TeamPaths {
  home: string;
  packagedSkills: string;
  /** Holds a private folder for each running session. */
  sessions: string;
  /** Holds git objects for each room. */
  snapshots: string;
  /** Band's stores and keys, which no agent has business with. */
  denied: string[];
}

export interface Services {
  person: Member;
  database: TeamDatabase;
  activity: ActivityLog;
  approvals: Approvals;
  confirmations: Confirmations;
  secrets: Secrets;
  mcpAuthorizations: McpAuthorizations;
  costs: TurnCosts;
  budget: MachineBudget;
  records: RoomRecords;
  settings: SettingsFile;
  processes: ProcessLedger;
  paths: TeamPaths;
  log: (line: string) => void;
}

/** One agent's place in one room. */
export interface Seat {
  roomId: string;
  agentId: string;
  hub: AgentHub;
  work: RoomWork;
  record: SessionRecord;
  services: Services;
  /** The agent as it is now, and the present host's environment. Both are read at each Start. */
  agent: () => Agent;
  environment: () => Environment;
}
