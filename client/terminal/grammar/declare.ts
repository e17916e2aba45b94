/** What every command's declaration shares. */
import type { Command } from 'commander';

export function printing(parent: Command, name: string, description: string): Command {
  return parent.command(name).description(description).option('--json', 'print one JSON object a line');
}

/** A command's code loads only when it runs. */
export function lazy<Words extends unknown[]>(
  load: () => Promise<(...words: Words) => Promise<void>>,
): (...words: Words) => Promise<void> {
  return async (...words) => (await load())(...words);
}
