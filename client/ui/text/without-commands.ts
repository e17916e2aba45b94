/** The last sentence of a pause or a shortfall tells a terminal what to type. The app has buttons for that. */
export function withoutCommands(text: string): string {
  return text.replace(/(?<=\.) [A-Z][^.]*\bband (?:accept|budget) [^.]*\.$/, '');
}
