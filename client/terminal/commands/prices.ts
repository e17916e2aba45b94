/** `band prices`: lists, sets and unsets the prices that estimates come from. */
import { listPrices, type Price, type Rates, Refusal, setPrice, unsetPrice } from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { wrongUsage } from '../exit-codes.ts';
import { type OutputOptions, print, warn } from '../output.ts';
import { dim } from '../show/style.ts';
import { printableLine, table } from '../show/text.ts';

const rate = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD', maximumFractionDigits: 8 });

export async function list(options: OutputOptions): Promise<void> {
  const { file, prices, problem } = await withServer((client) => client.request(listPrices, {}));
  const rows = prices.map(({ model, input, cachedInput, output, asOf }) => [
    printableLine(model),
    ...[input, cachedInput, output].map((amount) => rate.format(amount)),
    asOf ? `built in, ${asOf}` : 'yours',
  ]);
  print(
    options,
    prices.map((price) => ({ type: 'price', ...price })),
    [
      ...table([['MODEL', 'INPUT', 'CACHED INPUT', 'OUTPUT', 'SOURCE'].map(dim), ...rows]),
      '',
      dim(`Dollars for a million tokens. Set your own with "band prices set", or in ${printableLine(file)}`),
    ],
  );
  if (problem) throw new Refusal('bad-settings', problem);
}

export async function set(model: string, options: OutputOptions & Partial<Rates>): Promise<void> {
  const { input, cachedInput, output } = options;
  if ((input ?? cachedInput ?? output) === undefined)
    throw wrongUsage('Give a price, as in: band prices set MODEL --input 2 --cached-input 0.2 --output 10');
  const { price, problem } = await withServer((client) =>
    client.request(setPrice, { model, input, cachedInput, output }),
  );
  print(options, { type: 'price', ...price }, `${printableLine(price.model)}: ${describeRates(price)}`);
  if (problem) warn(problem);
}

export async function unset(model: string, options: OutputOptions): Promise<void> {
  const { price, problem } = await withServer((client) => client.request(unsetPrice, { model }));
  const now = price ? `It now costs ${describeRates(price)}` : 'It now has none.';
  print(
    options,
    { type: 'price-unset', model, price },
    `Removed your price for ${printableLine(model)}. ${now}`,
  );
  if (problem) warn(problem);
}

function describeRates({ input, cachedInput, output }: Price): string {
  return `${rate.format(input)} input, ${rate.format(cachedInput)} cached input and ${rate.format(output)} output, for a million tokens.`;
}
