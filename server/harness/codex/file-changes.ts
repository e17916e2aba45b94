/** Turns the changes in a Codex patch into Band's, where every diff is unified hunks. */
import { readFileSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { structuredPatch } from 'diff';
import type { FileChange } from '../../protocol/approval-request.ts';
import { limits } from '../../protocol/limits.ts';
import type { PatchChange } from './messages.ts';

/** Call it before the patch is applied. */
export function fileChangeOf({ path: reported, kind, diff }: PatchChange, folder: string): FileChange {
  const file = path.resolve(folder, reported);
  if (kind.type === 'delete') return { path: file, change: 'delete', diff: hunks(diff, '') };
  if (kind.type === 'add') {
    // Codex calls it an addition even when it overwrites a file, which would hide what is lost.
    const before = existingText(file);
    return { path: file, change: before === undefined ? 'add' : 'update', diff: hunks(before ?? '', diff) };
  }
  if (!kind.move_path) return { path: file, change: 'update', diff };
  const note = `\n\nMoved to: ${kind.move_path}`;
  return {
    path: file,
    change: 'update',
    movedTo: path.resolve(folder, kind.move_path),
    diff: diff.endsWith(note) ? diff.slice(0, -note.length) : diff,
  };
}

/**
 * Codex applies an approved patch in a sandbox that opens only folders which exist, so it cannot make a new one.
 * Where this fails too, Codex reports the failed patch to the model.
 */
export async function makeFoldersFor(changes: FileChange[]): Promise<void> {
  const created = changes.flatMap((each) => each.movedTo ?? (each.change === 'add' ? each.path : []));
  await Promise.allSettled(created.map((file) => mkdir(path.dirname(file), { recursive: true })));
}

/** Empty for a file that is too large to show, or is no ordinary file. */
function existingText(file: string): string | undefined {
  try {
    const found = statSync(file);
    return found.isFile() && found.size <= limits.frameBytes / 4 ? readFileSync(file, 'utf8') : '';
  } catch {
    return undefined;
  }
}

function hunks(before: string, after: string): string {
  // The search for the smallest diff is quadratic, so a wholesale change is shown as just that.
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: 1000 });
  const removed = signedLines('-', before);
  const added = signedLines('+', after);
  const whole = { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length };
  return (patch?.hunks ?? [{ ...whole, lines: [...removed, ...added] }])
    .map((hunk) => {
      const header = `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`;
      return `${header}\n${hunk.lines.join('\n')}\n`;
    })
    .join('');
}

function signedLines(sign: string, text: string): string[] {
  if (text === '') return [];
  const lines = text.replace(/\n$/, '').split('\n');
  return lines.map((line) => sign + line);
}

/** An empty range is numbered by the line before it. */
function range(start: number, count: number): string {
  return `${count === 0 ? start - 1 : start},${count}`;
}
