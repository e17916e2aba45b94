/** Requests about changes and undo. */
import {
  commentOnChange,
  errorMessage,
  listChangedTurns,
  listChanges,
  readChangedFile,
  sendMessage,
  summarizeChanges,
  undoTurn,
} from '../../protocol/index.ts';
import { entryOf } from '../../team/changes/checkpoint.ts';
import { describeComment } from '../../team/changes/comment.ts';
import { findTurn } from '../../team/changes/find-turn.ts';
import { requireGit } from '../../team/changes/require-git.ts';
import { Scopes, type ScopedFile } from '../../team/changes/scopes.ts';
import { undo } from '../../team/changes/undo.ts';
import { tendCheckpoints } from '../../team/changes/upkeep.ts';
import { mentionedIn } from '../../team/conversation/addressing.ts';
import { findByName } from '../../team/conversation/mentions.ts';
import type { RoomWork } from '../../team/work/room-work.ts';
import type { Feature } from '../feature.ts';

const MOST_LISTED_FILES = 5000;

export const serveChanges: Feature = ({ team, rooms }) => {
  const { log, person } = team.services;
  tendCheckpoints(team).catch((error: unknown) => log(`Checkpoints were not tended: ${errorMessage(error)}`));

  const workOf = async (start: string): Promise<RoomWork> => team.requireWork(await rooms.resolve(start));
  /** Undefined where the comment names its readers, or the author has left and the lead is to have it. */
  const addresseeOf = async (
    work: RoomWork,
    changed: ScopedFile,
    text: string,
  ): Promise<string | undefined> => {
    const { participants } = await rooms.hub.getRoom(work.roomId);
    const absent = (await team.projects.agentsIn(work.folder)).filter(
      ({ name }) => !findByName(participants, name),
    );
    if (mentionedIn(text, [...participants.filter(({ id }) => id !== person.id), ...absent]).length > 0)
      return undefined;
    const author = await changed.lastWriter();
    return participants.find(({ id }) => id === author?.id)?.name;
  };

  return (client) => {
    let latest: Scopes | undefined;
    const scopesOf = (work: RoomWork): Scopes => (latest = latest?.work === work ? latest : new Scopes(work));

    client.handle(listChangedTurns, async ({ roomId }) => {
      const { place, checkpoints } = await workOf(roomId);
      await requireGit(place);
      await checkpoints.recover();
      return { turns: (await checkpoints.records.kept()).map(entryOf).reverse() };
    });
    client.handle(listChanges, async ({ roomId, scope }) => {
      const { title, files } = await scopesOf(await workOf(roomId)).list(scope);
      return { title, changes: summarizeChanges(files, MOST_LISTED_FILES) };
    });
    client.handle(readChangedFile, async ({ roomId, scope, path }) => {
      return (await scopesOf(await workOf(roomId)).read(scope, path)).sides;
    });
    client.handle(commentOnChange, async ({ roomId, scope, path, idempotencyKey, ...comment }) => {
      const work = await workOf(roomId);
      const changed = await scopesOf(work).read(scope, path);
      const text = describeComment(changed, comment, await addresseeOf(work, changed, comment.text));
      const { message } = await client.call(sendMessage, { roomId: work.roomId, text, idempotencyKey });
      return { message };
    });
    client.handle(undoTurn, async (params) => {
      const { roomId, turnId } = await findTurn(team.services.database, params.turnId);
      return { roomId, ...(await undo(await team.requireWork(roomId), turnId)) };
    });
  };
};
