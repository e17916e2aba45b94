/** The grammar of `band login`, `band logout` and `band whoami`. */
import type { Command } from 'commander';
import { lazy, printing } from './declare.ts';

export function addAccount(program: Command): void {
  printing(program, 'login', 'sign in to a shared hub')
    .argument('[url]', "the hub's URL; by default, that of the last sign-in")
    .option('--api-key <key>', 'sign in with a key; - reads it from standard input')
    .option('--no-browser', 'only print the link')
    .option('--issuer <url>', 'the OpenID provider, for a hub that names none')
    .option('--client-id <id>', 'the public client at that provider')
    .action(lazy(async () => (await import('../commands/account.ts')).login));
  printing(program, 'logout', "sign out of the shared hub, and stop that account's agents here").action(
    lazy(async () => (await import('../commands/account.ts')).logout),
  );
  printing(program, 'whoami', 'show the current account, and whether its hub answers').action(
    lazy(async () => (await import('../commands/account.ts')).whoami),
  );
}
