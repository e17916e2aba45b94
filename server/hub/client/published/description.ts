/** Keeps an agent's role and team key in its description, the only field that a published profile has for them. */
import type { Role } from '../../../protocol/vocabulary.ts';
import type { AgentProfile } from '../hub.ts';

/** The words that Band's own descriptions open with. */
const OPENINGS: [Role, string][] = [
  ['architect', 'Architect:'],
  ['engineer', 'Engineer:'],
  ['consultant', 'Consultant:'],
  ['custom', 'Custom role:'],
];
const TEAM_KEY = / \(team ([\w-]+)\)$/;

export function writeDescription({ description, role }: AgentProfile, teamKey?: string): string {
  const opening = roleIn(description) === role ? undefined : OPENINGS.find(([each]) => each === role)?.[1];
  return [opening, description, teamKey && `(team ${teamKey})`].filter(Boolean).join(' ');
}

export function readDescription(stored: string): {
  description: string;
  role: Role | null;
  teamKey?: string;
} {
  const teamKey = TEAM_KEY.exec(stored)?.[1];
  return { description: stored.replace(TEAM_KEY, ''), role: roleIn(stored), ...(teamKey && { teamKey }) };
}

export function roleIn(description: string): Role | null {
  return OPENINGS.find(([, opening]) => description.startsWith(opening))?.[0] ?? null;
}
