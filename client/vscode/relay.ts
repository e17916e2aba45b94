/** Passes the sidebar's requests to the server. The page draws text from models, so it gets no more than it needs. */
import * as protocol from '../../server/protocol/index.ts';
import type { AppMessage, WindowMessage } from '../ui/bridge.ts';

/** Not `host/open`, which states the folder and its trust, nor the settings, which name programs to run. */
const relayed = new Set(
  [
    protocol.watchServer,
    protocol.listAgents,
    protocol.ensureTeam,
    protocol.listRooms,
    protocol.createRoom,
    protocol.openRoom,
    protocol.closeRoom,
    protocol.roomHistory,
    protocol.sendMessage,
    protocol.resumeRoom,
    protocol.stopRooms,
    protocol.answerApproval,
  ].map(({ method }) => method),
);

/** Never rejects: a failure is an answer too. */
export async function relay(
  { id, method, params }: Extract<AppMessage, { type: 'request' }>,
  server: { request(method: string, params: object): Promise<unknown> },
): Promise<WindowMessage> {
  if (!relayed.has(method)) return { type: 'error', id, message: `The sidebar may not send ${method}.` };
  try {
    return { type: 'result', id, result: await server.request(method, params) };
  } catch (error) {
    const reason = error instanceof protocol.Refusal ? error.reason : undefined;
    return { type: 'error', id, message: protocol.errorMessage(error), reason };
  }
}
