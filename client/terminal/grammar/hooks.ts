/** The grammar of `band status`, `band hooks` and `band notify`. */
import type { Command } from 'commander';
import { lazy, printing } from './declare.ts';

export function addHooks(program: Command): void {
  printing(program, 'status', 'say what works, and what needs you, in a folder')
    .argument('[folder]', 'default: this one')
    .option('--dismiss', 'first clear the Claude Code runs that need attention')
    .action(lazy(async () => (await import('../commands/status.ts')).status));

  const load = (): Promise<typeof import('../commands/hooks.ts')> => import('../commands/hooks.ts');
  const hooks = program.command('hooks').description('let Claude Code runs outside Band report their status');
  printing(hooks, 'install', "add Band's hooks to Claude Code's settings").action(
    lazy(async () => (await load()).install),
  );
  printing(hooks, 'remove', 'take them out again').action(lazy(async () => (await load()).remove));
  printing(hooks, 'status', 'say whether they are installed').action(lazy(async () => (await load()).status));

  // Only for the help: main.ts runs it without loading this grammar.
  program.command('notify').description('record the hook event on standard input; the hooks run this');
}
