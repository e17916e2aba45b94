/** Reads the real target out of a `.cmd` shim, because cmd.exe would mangle quotes, `&` and `%` in arguments. */
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { isFile } from './search-path.ts';

/** npm, pnpm and Yarn all end the line with `"<the shim's folder>\<target>" %*`. */
const forwardingLine = /"%(?:dp0%|~dp0)\\?([^"%]+)"\s+%\*/i;

export function isShim(file: string): boolean {
  return /\.(cmd|bat)$/i.test(file);
}

/** Undefined when the file is some other script, or its target is gone. */
export async function shimTarget(shim: string): Promise<string | undefined> {
  const relative = forwardingLine.exec(await readFile(shim, 'utf8').catch(() => ''))?.[1];
  if (!relative) return undefined;
  const target = path.join(path.dirname(shim), ...relative.split('\\'));
  return (await isFile(target)) ? target : undefined;
}
