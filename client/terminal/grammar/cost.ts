/** Declares `band cost` and `band prices`. */
import { type Command, InvalidArgumentError } from 'commander';
import { parseRate } from '../../../server/protocol/cost.ts';
import { parseId } from '../arguments.ts';
import { lazy, printing } from './declare.ts';

export function addCost(program: Command): void {
  printing(program, 'cost', "print each room's cost, or one room's by turn and agent")
    .argument('[room]', "a room's id, or its start", parseId)
    .action(lazy(async () => (await import('../commands/cost.ts')).show));

  const load = (): Promise<typeof import('../commands/prices.ts')> => import('../commands/prices.ts');
  const model = "the model's name, as band cost shows it";
  const prices = program.command('prices').description('list or change the prices that estimates come from');
  prices
    .command('list', { isDefault: true })
    .description('list your prices and the built-in ones')
    .option('--json', 'print one JSON object a line')
    .action(lazy(async () => (await load()).list));
  printing(prices, 'set', "set a model's price, in dollars for a million tokens")
    .argument('<model>', model, parseId)
    .option('--input <dollars>', 'for input that is not cached', parseDollars)
    .option('--cached-input <dollars>', 'for cached input (for a new model: as --input)', parseDollars)
    .option('--output <dollars>', 'for output', parseDollars)
    .action(lazy(async () => (await load()).set));
  printing(prices, 'unset', 'remove your price for a model')
    .argument('<model>', model, parseId)
    .action(lazy(async () => (await load()).unset));
}

function parseDollars(typed: string): number {
  const dollars = parseRate(typed);
  if (dollars === undefined)
    throw new InvalidArgumentError('Give dollars from 0 to 1000000, written like 1.25.');
  return dollars;
}
