/** Words an agent's profile on the hub. Others can read it, so it never holds the person's prompt. */
import { type Harness, type Role, harnessTitles } from '../protocol/vocabulary.ts';
import { oneLine } from '../protocol/wording.ts';

export interface AgentTraits {
  role: Role;
  harness: Harness;
  model?: string | null;
  effort?: string | null;
}

const SUMMARIES: Record<Role, string> = {
  architect: 'Architect: plans the work, assigns it and reviews the changes.',
  engineer: 'Engineer: implements assigned work, tests it and makes corrections.',
  consultant: 'Consultant: researches, compares options and gives independent reviews.',
  custom: 'Custom role: follows the instructions that its owner wrote.',
};

/** Always within the 10 to 500 characters that the hub accepts. */
export function describeAgent({ role, harness, model, effort }: AgentTraits): string {
  const runsOn = [
    harnessTitles[harness],
    ...(model ? [`model ${oneLine(model, 200)}`] : []),
    ...(effort ? [`effort ${oneLine(effort, 40)}`] : []),
  ];
  return `${SUMMARIES[role]} Runs on ${runsOn.join(', ')}.`;
}
