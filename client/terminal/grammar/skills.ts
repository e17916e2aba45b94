/** The grammar of `band skills`. */
import type { Command } from 'commander';
import { lazy, printing } from './declare.ts';

export function addSkills(program: Command): void {
  const load = (): Promise<typeof import('../commands/skills.ts')> => import('../commands/skills.ts');
  const skills = program
    .command('skills')
    .description("check a skills folder, or start one from Band's skills");
  printing(skills, 'check', "list a folder's skills and problems")
    .argument('[folder]', 'a folder with a subfolder for each skill')
    .option('--strict', 'fail on a broken rule that Band would mend')
    .option('--agent <name>', "check this agent's skills folder or Markdown file instead")
    .action(lazy(async () => (await load()).check));
  printing(skills, 'copy', 'copy a packaged skill into a folder of your own')
    .argument('<name>', 'band-room, band-architect, band-engineer or band-consultant')
    .argument('<folder>', 'your skills folder; it is made if need be')
    .option('--as <new-name>', "the copy's name")
    .action(lazy(async () => (await load()).copy));
}
