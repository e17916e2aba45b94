/** Keeps an agent from being saved with a role source that could not start. */
import type { Agent } from '../protocol/agent.ts';
import { Refusal } from '../protocol/refusal.ts';
import {
  describeRoleProblem,
  errorsAmong,
  linkedSourceOf,
  linkedSourceTitles,
} from '../protocol/role-source.ts';

const ERRORS_NAMED = 10;

/** Gets the fields of a save as they were given. Throws a `Refusal` for several sources, or one that does not pass. */
export async function checkSourceToSave(
  given: Partial<Pick<Agent, 'prompt' | 'promptFile' | 'skillsFolder'>>,
): Promise<void> {
  if ([given.prompt, given.promptFile, given.skillsFolder].filter(Boolean).length > 1)
    throw new Refusal('invalid-input', 'Give one role source: a prompt, a Markdown file or a skills folder.');
  const source = linkedSourceOf(given);
  if (!source) return;
  const { readSource } = await import('../skills/source.ts');
  const errors = errorsAmong((await readSource(source)).problems);
  if (errors.length === 0) return;
  const lines = [
    `The ${linkedSourceTitles[source.kind]} cannot be used, so nothing was saved.`,
    ...errors.slice(0, ERRORS_NAMED).map(describeRoleProblem),
    ...(errors.length > ERRORS_NAMED
      ? [`"band skills check" lists ${errors.length - ERRORS_NAMED} more.`]
      : []),
  ];
  throw new Refusal('invalid-input', lines.join('\n'));
}
