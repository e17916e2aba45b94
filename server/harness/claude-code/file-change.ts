/** Works out the diff of an edit before it happens, since Claude Code's request carries none. */
import { readFile, stat } from 'node:fs/promises';
import type { FileChange } from '../../protocol/approval-request.ts';
import { hunks } from '../hunks.ts';

const largestFileBytes = 16 * 1024 * 1024;

export async function changeOfWrite(path: string, content: string): Promise<FileChange> {
  const before = await currentText(path);
  return changeOf(path, before, hunks(before ?? '', withPlainLineEnds(content)));
}

export async function changeOfEdit(
  path: string,
  edit: { old_string: string; new_string: string; replace_all?: boolean },
): Promise<FileChange> {
  const before = await currentText(path);
  const [oldText, newText] = [withPlainLineEnds(edit.old_string), withPlainLineEnds(edit.new_string)];
  // Claude Code also matches loosely, as with curly quotes. The two texts alone are then the honest diff.
  if (!oldText || !before?.includes(oldText)) return changeOf(path, before, hunks(oldText, newText));
  // Deleting text that ends a line takes the line break too.
  const target =
    !newText && !oldText.endsWith('\n') && before.includes(`${oldText}\n`) ? `${oldText}\n` : oldText;
  const after = edit.replace_all
    ? before.replaceAll(target, () => newText)
    : before.replace(target, () => newText);
  return changeOf(path, before, hunks(before, after));
}

/** The diff is of the one cell's source. */
export async function changeOfNotebookEdit(
  path: string,
  edit: { cell_id?: string; new_source: string; edit_mode?: string },
): Promise<FileChange> {
  const notebook = await currentText(path);
  const before = edit.edit_mode === 'insert' ? '' : cellSource(notebook ?? '', edit.cell_id);
  return changeOf(path, notebook, hunks(before, edit.edit_mode === 'delete' ? '' : edit.new_source));
}

function cellSource(notebook: string, id: string | undefined): string {
  try {
    const { cells } = JSON.parse(notebook) as { cells: { id?: string; source: string | string[] }[] };
    const cell = cells.find((each) => each.id === id) ?? cells.find((_, index) => `cell-${index}` === id);
    return [cell?.source ?? ''].flat().join('');
  } catch {
    return '';
  }
}

function changeOf(path: string, before: string | undefined, diff: string): FileChange {
  return { path, change: before === undefined ? 'add' : 'update', diff };
}

/** Undefined for a file that is not there; empty for one that cannot be shown. */
async function currentText(path: string): Promise<string | undefined> {
  const file = await stat(path).catch(() => undefined);
  if (!file) return undefined;
  if (!file.isFile() || file.size > largestFileBytes) return '';
  return withPlainLineEnds(await readFile(path, 'utf8').catch(() => ''));
}

function withPlainLineEnds(text: string): string {
  return text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}
