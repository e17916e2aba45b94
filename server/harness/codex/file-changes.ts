/** Turns the changes in a Codex patch into Band's, where every diff is unified hunks. */
import { readFileSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import type { FileChange } from '../../protocol/approval-request.ts';
import { limits } from '../../protocol/limits.ts';
import { hunks } from '../hunks.ts';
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
