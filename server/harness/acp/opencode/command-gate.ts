/**
 * Where Band's plugin asks before any shell command runs. OpenCode itself asks only about a command in which it finds
 * a program, so `> file` would empty a file unasked. The plugin also asks here before each model request.
 */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import type { ApprovalDecision } from '../../coding-agent.ts';
import type { Turn } from '../turn.ts';
import type { Workbench } from '../workbench.ts';

const Question = z.object({ toolCallId: z.string(), rawInput: z.unknown() });

export const requestPath = '/model-request';

export interface CommandGate {
  url: string;
  /** The latest turn. One that is over allows nothing. */
  turn?: Turn;
}

export async function openCommandGate(
  workbench: Workbench,
  countRequests: (turn: Turn) => Promise<void>,
): Promise<CommandGate> {
  const path = `/${randomBytes(32).toString('base64url')}`;
  async function decide(request: IncomingMessage): Promise<ApprovalDecision> {
    const { turn } = gate;
    if (turn && request.url === path + requestPath) {
      await countRequests(turn);
      return (await turn.admitsRequest())
        ? { allow: true }
        : { allow: false, reason: 'The turn was stopped.' };
    }
    if (request.url !== path || !turn) return { allow: false, reason: 'No turn is running.' };
    return turn.approvals.decideCall({ ...Question.parse(await json(request)), title: 'bash' });
  }

  const server = createServer((request, response) => {
    decide(request).then(
      (decision) => response.end(JSON.stringify(decision)),
      () => response.destroy(),
    );
  });
  workbench.onRemove(() => server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const gate: CommandGate = { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}` };
  return gate;
}
