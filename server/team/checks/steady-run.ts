/** Gets a result for files that held still while they were checked. */
import { count, oneLine, type ChangedFile } from '../../protocol/index.ts';
import { visible } from '../../roles/memory/extract.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { Workplace } from '../work/workplace.ts';
import { hasOutputName, type CheckOutputs } from './check-outputs.ts';
import type { CheckRun } from './check-records.ts';
import { runInOrder, type Attempt } from './run-in-order.ts';

interface Aftermath {
  version: string;
  /** What changed besides the checks' own output, so that the run does not count. Outside git it has no names. */
  moved?: ChangedFile[];
}

const MOST_NAMED = 5;

/** `version` is the place's as of now. Files that change under the first run, as by a formatter, get a second. */
export async function runSteadily(
  work: RoomWork,
  outputs: CheckOutputs,
  attempt: Attempt,
  version: string,
): Promise<CheckRun | { notRun: string }> {
  let last: Aftermath = { version };
  for (;;) {
    const results = await runInOrder(work, attempt);
    throwIfStopped(attempt.stopping);
    const now = await aftermathOf(work, outputs, attempt.place, last);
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
  outputs: CheckOutputs,
  place: Workplace,
  before: Aftermath,
): Promise<Aftermath> {
  const { workspace } = place;
  const after = await work.files.versionOf(place);
  if (after === before.version) return { version: after };
  // Outside git, and where a check has made the repository, a version is no tree.
  const changes = await workspace.compare(before.version, after).catch(() => undefined);
  if (!changes) return { version: after, moved: [] };

  const known = await outputs.knownPaths();
  // What one run created and the next wrote again, perhaps under another time stamp, is the checks' own.
  const created = (before.moved ?? []).flatMap(({ change, path }) => (change === 'added' ? path : []));
  const alike = new Set([...created, ...known].map(unstamped));
  const isOutput = (path: string): boolean => hasOutputName(path) || alike.has(unstamped(path));
  const pathsOf = ({ path, from }: ChangedFile): string[] => (from === undefined ? [path] : [path, from]);
  const moved = changes.filter((file) => !pathsOf(file).every(isOutput));
  const rewritten = changes.map(pathsOf).flatMap((paths) => (paths.every(isOutput) ? paths : []));
  const again = new Set(rewritten.map(unstamped));
  const written = [...new Set([...rewritten, ...created.filter((path) => again.has(unstamped(path)))])];

  if (written.length > 0) await outputs.note(place, written);
  if (written.length > 0 && known.size === 0) {
    const found = `The checks write files that git does not ignore (${listPaths(written)}).`;
    await work.services.activity.notice(work.roomId, 'info', `${found} Add them to .gitignore.`);
  }
  return { version: await outputs.putBack(workspace, after, written), ...(moved.length > 0 && { moved }) };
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
