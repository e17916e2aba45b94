/** The grammar of `band team`. */
import type { Command } from 'commander';
import { lazy, printing } from './declare.ts';

export function addTeam(program: Command): void {
  const load = (): Promise<typeof import('../commands/team.ts')> => import('../commands/team.ts');
  const team = program
    .command('team')
    .description("show this project's team, write its file, or import a Squad");
  team
    .command('show', { isDefault: true })
    .description("show the project's team as it runs on this machine")
    .option('--json', 'print one JSON object a line')
    .action(lazy(async () => (await load()).show));
  printing(team, 'init', 'write .band/team.yaml from your agents').action(
    lazy(async () => (await load()).init),
  );
  printing(team, 'import', "write .band/team.yaml from the project's Squad")
    .option('--dry-run', 'only show how its members would be mapped')
    .option('--replace', 'write the team file anew, losing edits to it')
    .option('-y, --yes', 'save without asking')
    .action(lazy(async () => (await load()).importSquad));
  printing(team, 'reset', 'drop what you changed about a member on this machine')
    .argument('<name>', 'the member')
    .action(lazy(async () => (await load()).reset));
}
