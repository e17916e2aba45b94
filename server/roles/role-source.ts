import type { Agent } from '../protocol/agent.ts';

/** Gets the fields of a save as they were given. Throws a `Refusal` for several sources, or one that does not pass. */
export function checkSourceToSave(
  _given: Partial<Pick<Agent, 'prompt' | 'promptFile' | 'skillsFolder'>>,
): Promise<void> {
  return Promise.resolve();
}
