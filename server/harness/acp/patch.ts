/** Reads the patches that GPT models write in place of edits, between `*** Begin Patch` and `*** End Patch`. */
import type { FileChange } from '../../protocol/approval-request.ts';

export interface PatchedFile extends Omit<FileChange, 'diff'> {
  /** As the patch has them, each with its sign. */
  lines: string[];
}

const changes = ['add', 'update', 'delete'] as const;

/** Empty for input that holds no patch. Paths are as written. Headings are read loosely, so that none is missed. */
export function patchedFiles(input: unknown): PatchedFile[] {
  const texts: unknown[] = typeof input === 'string' ? [input] : Object.values(Object(input));
  const patch = texts.find((text) => typeof text === 'string' && text.includes('*** Begin Patch'));
  const files: PatchedFile[] = [];
  for (const line of typeof patch === 'string' ? patch.trimEnd().split(/\r?\n/) : []) {
    const [, verb = '', path = ''] = /^\s*\*{3} (Add|Update|Delete|Move) (?:File|to):(.*)/is.exec(line) ?? [];
    const change = changes.find((each) => each === verb.toLowerCase());
    const file = files.at(-1);
    if (change) files.push({ path: path.trim(), change, lines: [] });
    else if (verb && file) file.movedTo = path.trim();
    else if (!line.startsWith('*** ')) file?.lines.push(line);
  }
  return files;
}
