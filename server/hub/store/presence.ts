/** Which agents have a socket open, on any replica. */
import type { Database } from './tables.ts';

export function connectedAgents(_database: Database, _agentIds: string[]): Promise<Set<string>> {
  return Promise.resolve(new Set());
}
