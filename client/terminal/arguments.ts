/** Parses the values of options. */
import { Argument, InvalidArgumentError, Option } from 'commander';
import { parseRate } from '../../server/protocol/cost.ts';

/** One of a fixed set of words, in any letter case. */
export function choiceOption(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).argParser(choiceParser(choices));
}

export function choiceArgument(name: string, description: string, choices: readonly string[]): Argument {
  return new Argument(name, description).choices(choices).argParser(choiceParser(choices));
}

function choiceParser(choices: readonly string[]): (typed: string) => string {
  return (typed) => {
    const choice = typed.trim().toLowerCase();
    if (!choices.includes(choice)) throw new InvalidArgumentError(`Choose from ${choices.join(', ')}.`);
    return choice;
  };
}

/** Names with commas between them, each with or without its @. The option may be repeated. */
export function parseNames(typed: string, earlier: string[] = []): string[] {
  const names = typed.split(',').map((name) => name.trim().replace(/^@/, ''));
  if (!names.some(Boolean)) throw new InvalidArgumentError('Give at least one name.');
  return [...earlier, ...names.filter(Boolean)];
}

export function parseHops(typed: string): number {
  const hops = /^\d+$/.test(typed.trim()) ? Number(typed) : 0;
  if (hops < 1 || hops > 10_000) throw new InvalidArgumentError('Give a whole number from 1 to 10000.');
  return hops;
}

export function parsePort(typed: string): number {
  const port = /^\d+$/.test(typed.trim()) ? Number(typed) : -1;
  if (port < 0 || port > 65_535) throw new InvalidArgumentError('Give a whole number from 0 to 65535.');
  return port;
}

export function wholeNumberFrom(least: number): (typed: string) => number {
  return (typed) => {
    const number = /^\d{1,15}$/.test(typed.trim()) ? Number(typed) : -1;
    if (number < least) throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
    return number;
  };
}

export function parseBudget(typed: string): number {
  const dollars = parseRate(typed);
  if (dollars) return dollars;
  // A shell turns $0.50 and $5 into something else, or nothing.
  throw new InvalidArgumentError('Give dollars above 0 and up to 1000000, with no $ sign, such as 2.50.');
}

/** An empty command would be a check that cannot fail. */
export function collectCheck(typed: string, earlier: string[] = []): string[] {
  return collect(parseId(typed), earlier);
}

/** An empty id, as from an unset shell variable, must not pass for no id at all. */
export function parseId(typed: string): string {
  if (!typed.trim()) throw new InvalidArgumentError('It is empty.');
  return typed.trim();
}

export function collect(typed: string, earlier: string[] = []): string[] {
  return [...earlier, typed];
}
