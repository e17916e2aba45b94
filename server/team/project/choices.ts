/** How a member runs here: the team file's word, then this machine's tools, then the person's own choices. */
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  defaultPermission,
  Refusal,
  type Agent,
  type Harness,
  type Permission,
} from '../../protocol/index.ts';
import type { TeamMember } from '../../roles/team-file/shape.ts';
import type { Placement } from './placement.ts';

type Tuning = Pick<Agent, 'model' | 'effort' | 'arguments'>;

export interface Choices {
  harness?: Harness;
  permission?: Permission;
  /** One tool's model and arguments mean nothing to another, so these rest while the member runs elsewhere. */
  tuning?: Partial<Tuning> & { harness: Harness };
}

export type MemberAgent = Omit<Agent, 'id'> & { project: string };

const FROM_THE_FILE = ['name', 'role', 'prompt', 'promptFile', 'skillsFolder'] as const;

/** The part of an agent that only the file can change. */
export function definitionOf(
  member: TeamMember,
  project: string,
): Pick<Agent, (typeof FROM_THE_FILE)[number]> {
  return {
    name: member.name,
    role: member.role,
    prompt: member.instructions ?? null,
    promptFile: member.charter ? join(project, member.charter) : null,
    skillsFolder: member.skills ? join(project, member.skills) : null,
  };
}

/** Its permission is the most that it can have. The person may have yet to confirm that. */
export function memberAgent(
  member: TeamMember,
  project: string,
  placement: Placement,
  choices: Choices,
): MemberAgent {
  // With no tool ready, a Start on this one says what to install.
  const placed = placement.harness ?? member.harness ?? 'claude-code';
  const harness = choices.harness ?? placed;
  return {
    ...definitionOf(member, project),
    harness,
    model: harness === placed ? placement.model : null,
    effort: harness === placed ? placement.effort : null,
    arguments: [],
    ...(choices.tuning?.harness === harness && choices.tuning),
    permission: choices.permission ?? member.permission ?? defaultPermission(member.role),
    project,
  };
}

export function changedFields({ tuning, ...choices }: Choices, harness: Harness): string[] {
  const tuned = tuning?.harness === harness ? Object.keys(tuning).filter((key) => key !== 'harness') : [];
  return [...Object.keys(choices), ...tuned];
}

export interface Edit {
  /** As the person sees it now. */
  shown: Agent;
  /** As it would be with no choices, once the file is confirmed. */
  plain: MemberAgent;
  /** Whether the file's permission needs a yes that it has not had. */
  unconfirmed: boolean;
  file: string;
}

/** A form sends every field, so only what differs from the file becomes a choice. */
export function choicesAfter(change: Partial<Agent>, before: Choices, edit: Edit): Choices {
  const { shown, plain, unconfirmed, file } = edit;
  if (FROM_THE_FILE.some((key) => change[key] !== undefined && change[key] !== shown[key])) {
    throw new Refusal(
      'invalid-input',
      `${shown.name} comes from ${file}. Edit that file to change its name, role or instructions. ` +
        'Its harness, model, effort, permission and arguments can be changed here, for this machine.',
    );
  }
  const harness = change.harness ?? shown.harness;
  const usual: Tuning = harness === plain.harness ? plain : { model: null, effort: null, arguments: [] };
  const current = harness === shown.harness ? shown : usual;
  const tuned = (['model', 'effort', 'arguments'] as const)
    .map((key) => [key, change[key] === undefined ? current[key] : change[key]] as const)
    .filter(([key, value]) => !isDeepStrictEqual(value, usual[key]));
  const followsFile = change.permission === plain.permission && !unconfirmed;
  const permission = followsFile ? undefined : (change.permission ?? before.permission);
  return {
    ...(harness !== plain.harness && { harness }),
    ...(permission && { permission }),
    ...(tuned.length > 0 && { tuning: { ...Object.fromEntries(tuned), harness } }),
  };
}
