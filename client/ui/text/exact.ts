/** Prepares text that the person must be able to trust at a glance, such as a command to approve. */

/** Spells out characters that draw nothing or reorder their neighbours, so that what shows is what runs. */
export function revealHidden(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return `⟨U+${code.toString(16).toUpperCase().padStart(4, '0')}⟩`;
  });
}

/** Relative inside the folder, and whole outside it, where it should stand out. */
export function shortPath(path: string, folder: string | null): string {
  const rest = folder !== null && path.startsWith(folder) ? path.slice(folder.length) : '';
  const isInside = /^[\\/]./.test(rest) && !rest.split(/[\\/]/).includes('..');
  return revealHidden(isInside ? rest.slice(1) : path);
}
