/** Messages about changes and undo. Where git does not follow the room's folder, each is refused with the cause. */
import * as z from 'zod';
import { ChangeScope, ChangeSummary, Conflict, FileSides } from './changes.ts';
import { defineRequest } from './define.ts';
import { ChangesEntry, MessageEntry } from './timeline.ts';

const InRoom = z.object({ roomId: z.string().min(1) });
const InScope = InRoom.extend({ scope: ChangeScope });

/** Client to server. The room's turns that changed files and are still kept, newest first. */
export const listChangedTurns = defineRequest(
  'changes/turns',
  InRoom,
  z.object({ turns: z.array(ChangesEntry) }),
);

/** Client to server. Lists up to 5,000 files. `title` names the scope, such as "Task 2". */
export const listChanges = defineRequest(
  'changes/list',
  InScope,
  z.object({ title: z.string(), changes: ChangeSummary }),
);

/** Client to server. Both sides of one file from `changes/list`. */
export const readChangedFile = defineRequest('changes/file', InScope.extend({ path: z.string() }), FileSides);

/** Client to server. Posts the comment with the lines quoted, to those it mentions or else to their author. */
export const commentOnChange = defineRequest(
  'changes/comment',
  InScope.extend({
    path: z.string(),
    side: z.enum(['before', 'after']).default('after'),
    line: z.number().int().min(1),
    endLine: z.number().int().min(1).optional(),
    text: z.string().trim().min(1),
    idempotencyKey: z.string().min(1).max(100).optional(),
  }),
  z.object({ message: MessageEntry }),
);

/**
 * Client to server. Takes one turn's changes back and keeps later ones. With any `conflicts`, nothing was changed.
 * `turnId` may be the start of an id.
 */
export const undoTurn = defineRequest(
  'changes/undo',
  z.object({ turnId: z.string().min(1) }),
  z.object({ roomId: z.string(), turn: ChangesEntry, conflicts: z.array(Conflict) }),
);
