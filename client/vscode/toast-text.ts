/** Keeps text from a model or a file as text in a VS Code notification. */

/** A notification turns `[words](command:…)` into a link and has no escape for it. With a space, it is no link. */
export function toastText(text: string): string {
  return text.replaceAll('](', '] (');
}
