import type { McpServer } from '../../harness/coding-agent.ts';
import type { Agent, ApprovalRequest, Approval } from '../../protocol/index.ts';
import type { Seat } from '../services.ts';

export interface StartContext {
  /** Asks the person before the tool starts. Stop withdraws it. */
  ask: (request: ApprovalRequest) => Promise<NonNullable<Approval['ending']>>;
  /** A path-free, secret-free notice in the room. */
  warn: (text: string) => void;
}

export function mcpServersFor(_seat: Seat, _agent: Agent, _context: StartContext): Promise<McpServer[]> {
  return Promise.resolve([]);
}
