/** Recovers the command that the model wrote from the quoted shell call that Codex reports. */

/** Only a system shell is hidden: the model can name any program as its shell, and the person must see that. */
const wrapper = /^(?:\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\/(?:ba|z|da)?sh -l?c (.+)$/s;

/** One piece of a word that the shell takes literally: single-quoted, double-quoted, escaped or bare. */
const piece = /'([^']*)'|"((?:[^"\\$`]|\\[^\n])*)"|\\([^\n])|([\w@%+=:,./\]-]+)/gy;

/** Returns `reported` itself unless it is exactly a shell, `-c` and one literal word. */
export function unwrapShell(reported: string): string {
  const word = wrapper.exec(reported)?.[1];
  if (word === undefined) return reported;
  const pieces = [...word.matchAll(piece)];
  if (pieces.reduce((length, [text]) => length + text.length, 0) !== word.length) return reported;
  return pieces
    .map(
      ([, single, double, escaped, bare]) =>
        single ?? double?.replace(/\\([$`"\\])/g, '$1') ?? escaped ?? bare,
    )
    .join('');
}
