/** The refusal for a folder that git does not follow. */
import { Refusal } from '../../protocol/index.ts';
import type { Workplace } from '../work/workplace.ts';

export function describeOff(why: string): string {
  return `Changes and undo are off. ${why}`;
}

export async function requireGit({ workspace }: Workplace): Promise<void> {
  const why = await workspace.whyOff();
  if (why !== undefined) throw new Refusal('not-allowed', describeOff(why));
}

export async function presentTree({ workspace }: Workplace): Promise<string> {
  const tree = await workspace.snapshot();
  if (tree !== null) return tree;
  throw new Refusal(
    'not-allowed',
    describeOff((await workspace.whyOff()) ?? 'git does not follow the folder.'),
  );
}
