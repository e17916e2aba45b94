/** Declares the commands about a room's work: its changes, checks and budget. */
import { type Command, Option } from 'commander';
import { collectCheck, parseBudget, parseId, wholeNumberFrom } from '../arguments.ts';
import { lazy, printing } from './declare.ts';

const ROOM = "a room's id, or its start";

export function addWork(program: Command): void {
  const loadChanges = (): Promise<typeof import('../commands/changes.ts')> =>
    import('../commands/changes.ts');
  const scopes = ['turn', 'task', 'worktree', 'request'];
  const scope = (option: Option): Option => option.conflicts(scopes.filter((name) => name !== option.name()));
  printing(program, 'changes', "list a room's turns that changed files, or show a diff")
    .argument('<room>', ROOM, parseId)
    .addOption(scope(new Option('--turn <id>', 'the diff of one turn').argParser(parseId)))
    .addOption(scope(new Option('--task <number>', 'the diff of a task').argParser(wholeNumberFrom(1))))
    .addOption(
      scope(new Option('--worktree <agent>', "an agent's work that has not landed").argParser(parseId)),
    )
    .addOption(scope(new Option('--request', 'the diff since the latest request began')))
    .action(lazy(async () => (await loadChanges()).show));
  printing(program, 'undo', "take one turn's changes back, and keep later ones")
    .argument('<turn>', 'an id from "band changes", or its start', parseId)
    .action(lazy(async () => (await loadChanges()).undo));

  const loadChecks = (): Promise<typeof import('../commands/checks.ts')> => import('../commands/checks.ts');
  printing(program, 'checks', "show this folder's checks, or show or set a room's")
    .argument('[room]', ROOM, parseId)
    .addOption(new Option('--set <command>', 'one of its checks; may be repeated').argParser(collectCheck))
    .addOption(new Option('--reset', "go back to the team file's").conflicts('set'))
    .action(lazy(async () => (await loadChecks()).show));
  printing(program, 'accept', "take a room's work as it is, without its checks or review")
    .argument('<room>', ROOM, parseId)
    .action(lazy(async () => (await loadChecks()).accept));

  printing(program, 'budget', "show or set a room's budget, or the day's")
    .argument('[room]', ROOM, parseId)
    .option('--day', 'set the limit for all rooms in a day')
    .option('--usd <dollars>', 'the limit in dollars', parseBudget)
    .option('--tokens <count>', 'the limit in tokens', wholeNumberFrom(1))
    .addOption(new Option('--none', 'lift the limit').conflicts(['usd', 'tokens']))
    .action(lazy(async () => (await import('../commands/budget.ts')).budget));
}
