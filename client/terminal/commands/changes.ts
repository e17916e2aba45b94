/** `band changes` and `band undo`. */
import {
  type BandClient,
  type ChangeScope,
  describeChanges,
  describeFileChange,
  describeTurnChanges,
  listChangedTurns,
  listChanges,
  readChangedFile,
  undoTurn,
} from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { exitCodes } from '../exit-codes.ts';
import { entryLines } from '../json-lines.ts';
import { type OutputOptions, print, warn } from '../output.ts';
import { showDiff } from '../show/diff.ts';
import { bold, dim } from '../show/style.ts';
import { dateAndTime, printableLine, shortId, table } from '../show/text.ts';
import { showConflict, showFiles } from '../show/work.ts';

interface ChangesOptions extends OutputOptions {
  turn?: string;
  task?: number;
  worktree?: string;
  request?: boolean;
}

export function show(roomId: string, options: ChangesOptions): Promise<void> {
  const scope = scopeOf(options);
  return withServer((client) =>
    scope ? printDiff(client, roomId, scope, options) : printTurns(client, roomId, options),
  );
}

export async function undo(turnId: string, options: OutputOptions): Promise<void> {
  const { roomId, turn, conflicts } = await withServer((client) => client.request(undoTurn, { turnId }));
  const undone = conflicts.length === 0;
  const { agent, changes } = turn;
  const line = { type: 'undo', roomId, turnId: turn.turnId, agent: agent.name, undone, changes, conflicts };
  if (undone) {
    const heading = printableLine(`Undid the changes of ${agent.name}: ${describeChanges(changes)}`);
    return print(options, line, [heading, ...showFiles(changes).map((file) => `  ${file}`)]);
  }
  const paths = printableLine(conflicts.map(({ path }) => path).join(', '));
  warn(
    `Nothing was undone, because later edits conflict with it in ${paths}. Undo those first, or edit by hand.`,
  );
  print(options, line, conflicts.flatMap(showConflict));
  process.exitCode = exitCodes.refused;
}

function scopeOf({ turn, task, worktree, request }: ChangesOptions): ChangeScope | undefined {
  if (turn !== undefined) return { of: 'turn', turnId: turn };
  if (task !== undefined) return { of: 'task', number: task };
  if (worktree !== undefined) return { of: 'worktree', agent: worktree };
  return request ? { of: 'request' } : undefined;
}

async function printTurns(client: BandClient, roomId: string, options: OutputOptions): Promise<void> {
  const { turns } = await client.request(listChangedTurns, { roomId });
  const rows = turns.map((turn) => [
    shortId(turn.turnId),
    dateAndTime(turn.at),
    turn.taskNumbers.join(', '),
    printableLine(describeTurnChanges(turn)),
  ]);
  const help = `See one with "band changes ${roomId} --turn TURN", or take it back with "band undo TURN".`;
  print(
    options,
    turns.flatMap(entryLines),
    rows.length > 0
      ? [...table([['TURN', 'TIME', 'TASK', 'CHANGES'].map(dim), ...rows]), '', dim(printableLine(help))]
      : 'No turn in this room has changed files.',
  );
}

async function printDiff(
  client: BandClient,
  roomId: string,
  scope: ChangeScope,
  options: OutputOptions,
): Promise<void> {
  const { title, changes } = await client.request(listChanges, { roomId, scope });
  const { files, ...totals } = changes;
  print(
    options,
    { type: 'diff', title, ...totals },
    bold(printableLine(`${title}: ${describeChanges(changes)}`)),
  );
  for (const file of files) {
    const { diff, omitted } = await client.request(readChangedFile, { roomId, scope, path: file.path });
    print(options, { type: 'file', ...file, diff, omitted }, [
      '',
      bold(printableLine(`${file.path} (${describeFileChange(file)})`)),
      ...(omitted === 'too-large' ? [dim('  Too large to show.')] : showDiff(diff)),
    ]);
  }
  if (totals.fileCount > files.length) warn(`Only the first ${files.length} files are shown.`);
}
