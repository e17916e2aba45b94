/** Requests about a room's checks. */
import { getChecks, Refusal, setChecks } from '../../protocol/index.ts';
import { describeChecksIn } from '../../team/checks/checks.ts';
import { checkCanHost } from '../../team/hosting.ts';
import type { Feature } from '../feature.ts';
import { placeOf } from './team-file-handlers.ts';

export const serveChecks: Feature =
  ({ team, rooms }) =>
  (client) => {
    client.handle(getChecks, async ({ roomId, folder }) => {
      if (roomId !== undefined && folder === undefined)
        return (await team.requireWork(await rooms.resolve(roomId))).checks.describe();
      if (folder !== undefined && roomId === undefined)
        return describeChecksIn((await placeOf(client, folder)).folder);
      throw new Refusal('invalid-input', 'Give either a roomId or a folder.');
    });
    client.handle(setChecks, async ({ roomId, commands }) => {
      const work = await team.requireWork(await rooms.resolve(roomId));
      // These run without a question, so a window sets them only where it could run agents.
      if (client.window) checkCanHost(client.window, work.folder);
      await work.checks.set(commands);
      return work.checks.describe();
    });
  };
