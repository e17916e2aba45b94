/** `band trust`: the folders in which an editor with no trust of its own may run agents. */
import { resolve } from 'node:path';
import { listTrust, setTrust } from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { wrongUsage } from '../exit-codes.ts';
import { type OutputOptions, print } from '../output.ts';
import { printable } from '../show/text.ts';

export async function trust(
  argument: string | undefined,
  options: OutputOptions & { list?: boolean; revoke?: boolean },
): Promise<void> {
  if (options.list && argument !== undefined)
    throw wrongUsage('--list takes no folder. Leave one of them out.');
  if (options.list) return list(options);
  // An unset variable in a script must not trust wherever the script happens to be.
  if (argument === '')
    throw wrongUsage('The folder is empty text. Name one, or leave it out for the current one.');
  const params = { folder: resolve(argument ?? '.'), trusted: !options.revoke };
  const result = await withServer((client) => client.request(setTrust, params));
  const text = result.trusted
    ? `Editors may run agents in ${result.folder} and all below it.`
    : `${result.folder} is not trusted.`;
  print(options, { type: 'trust', ...result }, printable(text));
}

async function list(options: OutputOptions): Promise<void> {
  const { folders } = await withServer((client) => client.request(listTrust, {}));
  print(
    options,
    folders.map((entry) => ({ type: 'trusted-folder', ...entry })),
    folders.length > 0 ? folders.map(({ folder }) => printable(folder)) : 'No folder is trusted.',
  );
}
