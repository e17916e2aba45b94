/** Gets a result for files that held still while they were checked. */
import { count, oneLine, type ChangedFile } from '../../protocol/index.ts';
import { visible } from '../../roles/memory/extract.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { Workplace } from '../work/workplace.ts';
import { CheckOutputs, hasOutputName } from './check-outputs.ts';
import type { CheckRun } from './check-records.ts';
import { runInOrder, type Attempt } from './run-in-order.ts';

interface Aftermath {
  version: string;
  /** What changed besides the checks' own output, so that the run does not count. Outside git it has no names. */
  moved?: ChangedFile[];
}

/** As the first run began. */
interface Start {
  version: string;
  at: number;
}

const MOST_NAMED = 5;

/** `version` is the place's as of now. Files that change under the first run, as by a formatter, get a second. */
export async function runSteadily(
  work: RoomWork,
  attempt: Attempt,
  version: string,
): Promise<CheckRun | { notRun: string }> {
  const start: Start = { version, at: Date.now() };
  let last: Aftermath = { version };
  for (;;) {
    const results = await runInOrder(work, attempt);
    throwIfStopped(attempt.stopping);
    const now = await aftermathOf(work, attempt.place, start, last);
    if (!now.moved)
      return { version: now.version, passed: results.every(({ state }) => state === 'passed'), results };
    const names = now.moved.length > 0 ? ` (${listPaths(now.moved.map(({ path }) => path))})` : '';
    if (last.moved) {
      const fix =
        'If a check writes them, have git ignore them. Otherwise run the checks once the edits are done.';
      return {
        notRun: `Files changed while the checks ran, twice in a row${names}, so no result counts. ${fix}`,
      };
    }
    const again = `Files changed while the checks ran${names}, so they run once more.`;
    await work.services.activity.notice(work.roomId, 'info', again);
    last = now;
  }
}

export function throwIfStopped({ aborted, reason }: AbortSignal): void {
  if (aborted) throw new Error(String(reason));
}

async function aftermathOf(
  work: RoomWork,
  place: Workplace,
  start: Start,
  before: Aftermath,
): Promise<Aftermath> {
  const { roomId, folder, files, services } = work;
  const after = await files.versionOf(place);
  if (after === before.version) return { version: after };
  // Outside git, and where a check has made the repository, a version is no tree.
  const changes = await place.workspace.compare(before.version, after).catch(() => undefined);
  if (!changes) return { version: after, moved: [] };

  // What one run created and the next wrote again, perhaps under another time stamp, is the checks' own.
  // An agent that is still at work on a new file looks just the same.
  const outputs = new CheckOutputs(services, roomId);
  const isDisturbed = await services.records.mayHaveWritten(roomId, start.at, place.worktreeOf?.id);
  const created = (before.moved ?? []).flatMap(({ change, path }) => (change === 'added' ? path : []));
  const alike = new Set(
    isDisturbed ? [] : [...created, ...(await outputs.knownPaths(folder))].map(unstamped),
  );
  const isOutput = (path: string): boolean => hasOutputName(path) || alike.has(unstamped(path));
  const pathsOf = ({ path, from }: ChangedFile): string[] => (from === undefined ? [path] : [path, from]);
  const moved = changes.filter((file) => !pathsOf(file).every(isOutput));
  const rewritten = changes.map(pathsOf).flatMap((paths) => (paths.every(isOutput) ? paths : []));
  const again = new Set(rewritten.map(unstamped));
  const written = [...new Set([...rewritten, ...created.filter((path) => again.has(unstamped(path)))])];
  if (written.length === 0) return { version: after, moved };

  if (await outputs.note(place.workspace, written, isDisturbed ? before.version : start.version, after)) {
    const found = `The checks write files that git does not ignore (${listPaths(written)}).`;
    await services.activity.notice(roomId, 'info', `${found} Add them to .gitignore.`);
  }
  return { version: await files.versionOfTree(after), ...(moved.length > 0 && { moved }) };
}

/** Without the time or process id that makes each run's file name differ. */
function unstamped(path: string): string {
  return /\d{5}|\d\d[-:_]\d\d[-:_]\d\d/.test(path) ? path.replace(/\d+/g, '\0') : path;
}

function listPaths(paths: string[]): string {
  const named = paths.slice(0, MOST_NAMED).map((path) => JSON.stringify(oneLine(visible(path), 120)));
  const more = paths.length - named.length;
  return named.join(', ') + (more > 0 ? ` and ${count(more)} more` : '');
}
