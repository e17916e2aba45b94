/** Reads a project's Squad team. */
import type { Role } from '../../protocol/vocabulary.ts';

export interface Squad {
  /** `.squad` or `.ai-team`, relative to the project's folder. */
  folder: string;
  members: SquadMember[];
  /** What was skipped or guessed, for the person. */
  notices: string[];
}

export interface SquadMember {
  /** Usable as an agent's name, and unique in any letter case. */
  name: string;
  /** As the Squad words it, without emphasis or emoji. */
  title: string;
  role: Role;
  /** Relative to the project's folder, and really inside it. */
  charter?: string;
  /** As the Squad words it, which may be a display name. Absent for `auto`. */
  model?: string;
  /** Why it is listed but gets no agent, as Scribe and Ralph are. */
  skipped?: string;
}

/** Undefined when the project has none. Throws a `Refusal` for one that cannot be used. */
export function readSquad(_project: string): Promise<Squad | undefined> {
  return Promise.resolve(undefined);
}
