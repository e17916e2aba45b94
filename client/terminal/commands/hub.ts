/** `band hub`, and the commands that manage its users. */
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';
import type { HubCommands, HubPlace, IssuedKey } from '../../../server/protocol/hub-commands.ts';
import { bandHome } from '../../sdk/home.ts';
import { findPackageRoot } from '../../sdk/package.ts';
import { wrongUsage } from '../exit-codes.ts';
import { type OutputOptions, print, writeLines } from '../output.ts';
import { dim } from '../show/style.ts';
import { printableLine, table } from '../show/text.ts';
import { readHubSettings, type ServeOptions } from './hub-settings.ts';

interface ManageOptions extends OutputOptions {
  database?: string;
}

export async function serve(options: ServeOptions & OutputOptions, command: Command): Promise<void> {
  if (command.args.length > 0) {
    // The word is not repeated: it may be a database URL that lacks its option.
    const names = command.commands.map((each) => each.name()).join(', ');
    throw wrongUsage(`"band hub" takes only options, or one of these commands: ${names}.`);
  }
  const settings = readHubSettings(options, bandHome());
  await withHub((hub) =>
    hub.serve(settings, (url) => {
      const outside = settings.publicUrl ? `, and for others at ${settings.publicUrl}` : '';
      writeLines([options.json ? JSON.stringify({ url }) : `The hub is ready at ${url}${outside}`]);
    }),
  );
}

export async function addUser(name: string, _options: unknown, command: Command): Promise<void> {
  const options = optionsOf(command);
  printKey(
    options,
    await withHub((hub) => hub.addUser(options, name)),
    `Added ${printableLine(name.trim())}.`,
  );
}

export async function newKey(user: string, _options: unknown, command: Command): Promise<void> {
  const options = optionsOf(command);
  const issued = await withHub((hub) => hub.replaceKey(options, user));
  printKey(options, issued, `Any earlier key of ${printableLine(user)} no longer works.`);
}

export async function listUsers(_options: unknown, command: Command): Promise<void> {
  const options = optionsOf(command);
  const users = await withHub((hub) => hub.listUsers(options));
  const rows = users.map(({ id, name, email, issuer, hasKey, disabled }) => {
    const ways = [issuer && (email ?? 'provider'), hasKey && 'key'].filter(Boolean).join(', ');
    return [name, ways, disabled ? 'disabled' : 'active', id].map((cell) => printableLine(cell));
  });
  print(
    options,
    users.map((user) => ({ type: 'user', ...user })),
    users.length > 0
      ? table([['Name', 'Signs in with', 'State', 'Id'].map((title) => dim(title)), ...rows])
      : 'This hub has no users yet. Add one with "band hub add-user NAME".',
  );
}

export async function disableUser(user: string, _options: unknown, command: Command): Promise<void> {
  const options = optionsOf(command);
  const id = await withHub((hub) => hub.setDisabled(options, user, true));
  const text = `${printableLine(user)} and their agents are shut out. Their rooms and messages stay.`;
  print(options, { type: 'user', id, disabled: true }, text);
}

export async function enableUser(user: string, _options: unknown, command: Command): Promise<void> {
  const options = optionsOf(command);
  const id = await withHub((hub) => hub.setDisabled(options, user, false));
  print(
    options,
    { type: 'user', id, disabled: false },
    `${printableLine(user)} and their agents may use the hub.`,
  );
}

export async function backUp(file: string, _options: unknown, command: Command): Promise<void> {
  const [options, path] = [optionsOf(command), resolve(file)];
  await withHub((hub) => hub.backUp(options, path));
  print(options, { type: 'backup', path }, `Copied the hub to ${printableLine(path)}.`);
}

/** An option may stand before the subcommand too, which is also where the variable is read. */
function optionsOf(command: Command): HubPlace & OutputOptions {
  const { json, database } = { ...command.parent?.opts<ManageOptions>(), ...command.opts<ManageOptions>() };
  return { json, database, home: bandHome() };
}

function printKey({ json }: OutputOptions, issued: IssuedKey, outcome: string): void {
  const usage = 'Sign in by giving it to "band login URL --api-key -".';
  writeLines(
    json ? [JSON.stringify(issued)] : [`${outcome} This key is shown only once:`, issued.apiKey, usage],
  );
}

/** The hub's code is the server's, which no client imports. It runs in this process, so that signals reach it. */
async function withHub<Result>(task: (hub: HubCommands) => Promise<Result>): Promise<Result> {
  const bundle = pathToFileURL(join(findPackageRoot(), 'dist', 'server', 'hub.js'));
  const { commands } = (await import(bundle.href)) as { commands: HubCommands };
  try {
    return await task(commands);
  } catch (error) {
    // That bundle has its own copy of the class.
    throw error instanceof Error && error.name === 'Refusal' ? wrongUsage(error.message) : error;
  }
}
