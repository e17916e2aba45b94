/** Requests about the person's override. */
import { acceptWork, Refusal } from '../../protocol/index.ts';
import type { Rest } from '../../team/verification/verification.ts';
import type { Feature } from '../feature.ts';

export const serveVerification: Feature = ({ team, rooms }) => {
  async function restOf(roomId: string): Promise<Rest> {
    const room = await team.hub.getRoom(roomId);
    const { state } = await team.standing(room);
    if (state === 'working' || state === 'needs-approval')
      throw new Refusal('busy', 'The room is at work. Wait for it or stop it, and then accept its work.');
    return { room, state, lastTurn: undefined };
  }

  return (client) => {
    client.handle(acceptWork, async (params) => {
      const roomId = await rooms.resolve(params.roomId);
      const work = await team.requireWork(roomId);
      await restOf(roomId);
      await work.verification.accept(() => restOf(roomId));
      return rooms.describe(roomId);
    });
  };
};
