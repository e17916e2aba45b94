/** The grammar of `band trust`. */
import { type Command, Option } from 'commander';
import { lazy, printing } from './declare.ts';

export function addTrust(program: Command): void {
  printing(program, 'trust', 'let editors such as Neovim run agents in a folder and all below it')
    .argument('[folder]', 'the current one by default')
    .option('--revoke', 'take the trust back, and stop the agents that rest on it')
    .addOption(new Option('--list', 'list the trusted folders').conflicts('revoke'))
    .action(lazy(async () => (await import('../commands/trust.ts')).trust));
}
