/** Recognises `path:line` and `path:line:column` in text, and tells them from times, ports and addresses. */
import type { Span } from './mentions.ts';

export interface FileReference {
  path: string;
  line?: number;
  column?: number;
}

/** A run of the characters that paths and addresses hold. Each is judged whole, so no tail of a URL passes. */
const RUN = /[\p{L}\p{M}\p{N}_.:/\\@~+=?&%#$[\]-]+/gu;
const POSITION =
  /^((?:[a-z]:[\\/])?[^:=?&#]+):([1-9]\d{0,6})(?::([1-9]\d{0,4}))?(?:-\d+(?::\d+)?)?(?=[.:?\]]*$)/i;
const LONGEST_RUN = 500;
const NAMED_FILES = /^(?:(?:Docker|Gem|Just|Make|Rake)file|README|LICENSE|\.[a-z][\w.-]*)$/;
/** Only these endings make a file of a name with no folder, since `db.internal:5432` has the same shape. */
const SOURCE_ENDINGS = new Set(
  (
    'astro bash bat c cc cfg cjs clj cmake conf cpp cs css csv cts cxx dart erl ex exs fs go gradle graphql gyp h ' +
    'hpp hs htm html ini java jl js json jsonc jsx kt kts less lock log lua m md mdx mjs ml mm mod mts nix php pl ' +
    'proto ps1 py pyi r rb rs rst sass scala scss sh sql svelte svg swift tex tf toml ts tsx txt vim vue xml ' +
    'yaml yml zig zsh'
  ).split(' '),
);

export function findFileReferences(text: string): (Span & FileReference)[] {
  if (!/:\d/.test(text)) return [];
  return [...text.matchAll(RUN)].flatMap(({ 0: run, index }) => {
    // Brackets belong to a path such as `app/[id]/page.tsx`, but not when they enclose it.
    const skipped = /^\[[^\]]*\]?[.:?]*$/.test(run) ? 1 : 0;
    const match = run.length <= LONGEST_RUN && POSITION.exec(run.slice(skipped));
    if (!match) return [];
    const [whole, path = '', line, column] = match;
    const from = index + skipped;
    return isFile(path) ? [{ from, to: from + whole.length, ...at(path, line, column) }] : [];
  });
}

/** The file that a Markdown link leads to, as in `[a](src/a.ts:3)` or `[a](src/a.ts#L3)`. */
export function linkedFile(address: string): FileReference | undefined {
  const match = /^((?:[a-z]:[\\/])?[^:#?]+)(?:(?::|#L)([1-9]\d*)(?:[:C]([1-9]\d*))?(?:-L?\d+)?)?$/i.exec(
    address,
  );
  const [, path = '', line, column] = match ?? [];
  return isFile(path) ? at(path, line, column) : undefined;
}

function at(path: string, line: string | undefined, column: string | undefined): FileReference {
  return { path, line: line ? Number(line) : undefined, column: column ? Number(column) : undefined };
}

function isFile(path: string): boolean {
  const [first = '', ...rest] = path.split(/[\\/]/);
  const name = rest.at(-1) ?? first;
  if (/^[\\/]{2}/.test(path) || /.@/.test(first)) return false;
  if (NAMED_FILES.test(name)) return true;
  const ending = /.\.([a-z]\w{0,9})$/i.exec(name)?.[1]?.toLowerCase();
  if (ending === undefined) return false;
  const mayBeHost = rest.length === 0 || /[^.]\.[a-z]/i.test(first);
  return !mayBeHost || SOURCE_ENDINGS.has(ending);
}
