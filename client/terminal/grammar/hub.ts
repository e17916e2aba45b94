/** The grammar of `band hub`. */
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseId, parsePort } from '../arguments.ts';
import { lazy, printing } from './declare.ts';

const DATABASE = 'a postgres:// URL, or the path of a SQLite file (default: a file in BAND_HOME)';

const EXAMPLES = `
Examples:
  band hub add-user Owner             print a key for a person
  band hub --host 0.0.0.0             serve other machines, from SQLite
  band hub --database postgres://band@db/band --public-url https://band.example.com`;

const load = (): Promise<typeof import('../commands/hub.ts')> => import('../commands/hub.ts');

export function addHub(program: Command): void {
  const hub = printing(program, 'hub', 'run a hub that a team shares, or manage its users')
    .addOption(setting('--host <address>', 'the address to listen on', '127.0.0.1', parseId))
    .addOption(setting('--port <number>', 'the port, or 0 for a free one', 4780, parsePort))
    .addOption(setting('--database <url>', DATABASE))
    .addOption(setting('--public-url <url>', 'where people reach the hub, if through a proxy'))
    .addOption(
      setting('--trust-proxy [count]', 'how many proxies add to X-Forwarded-For', 0, parseCount).preset('1'),
    )
    .addOption(setting('--oidc-issuer <url>', 'the OpenID Connect provider that people sign in with'))
    .addOption(setting('--oidc-client-id <id>', "the id of Band's public client there"))
    .addOption(setting('--oidc-audience <name>', 'take access tokens for this audience, and no ID tokens'))
    .addOption(
      setting('--oidc-scope <scopes>', 'what clients ask for', 'openid email profile offline_access'),
    )
    .addOption(
      setting('--oidc-allow <who,…>', 'the email addresses and domains that may join', undefined, joinLists),
    )
    .addOption(setting('--rate-limit <number>', 'requests a minute for each caller', 6000, parseCount))
    .addOption(setting('--failure-limit <number>', 'wrong keys a minute for each address', 60, parseCount))
    .addOption(setting('--max-sockets <number>', 'sockets for a person and their agents', 500, parseCount))
    .addHelpText('after', EXAMPLES)
    .allowExcessArguments()
    .action(lazy(async () => (await load()).serve));

  const managing = (name: string, description: string): Command =>
    printing(hub, name, description)
      .option('--database <url>', `${DATABASE} (env: BAND_HUB_DATABASE)`)
      .allowExcessArguments(false);
  const user = "a user's name or id";
  managing('add-user', 'add a person, and print their key')
    .argument('<name>', 'the name that others see')
    .action(lazy(async () => (await load()).addUser));
  managing('users', 'list the people').action(lazy(async () => (await load()).listUsers));
  managing('new-key', "replace a person's key, and print the new one")
    .argument('<user>', user, parseId)
    .action(lazy(async () => (await load()).newKey));
  managing('disable-user', 'shut out a person and their agents')
    .argument('<user>', user, parseId)
    .action(lazy(async () => (await load()).disableUser));
  managing('enable-user', 'let a disabled person in again')
    .argument('<user>', user, parseId)
    .action(lazy(async () => (await load()).enableUser));
  managing('backup', 'copy a SQLite hub to a new file, also while it runs')
    .argument('<file>', 'the file to make', parseId)
    .action(lazy(async () => (await load()).backUp));
}

/** An option that a variable can give too: `--public-url` is `BAND_HUB_PUBLIC_URL`. */
function setting<Value>(
  flags: string,
  description: string,
  fallback?: Value,
  parse?: (typed: string, earlier: Value) => Value,
): Option {
  const option = new Option(flags, description).default(fallback);
  if (parse) option.argParser(parse);
  return option.env(`BAND_HUB_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

function parseCount(typed: string): number {
  if (!/^\d{1,9}$/.test(typed.trim()))
    throw new InvalidArgumentError('Give a whole number, or 0 to turn it off.');
  return Number(typed);
}

function joinLists(typed: string, earlier: string | undefined): string {
  return earlier === undefined ? typed : `${earlier},${typed}`;
}
