/** Reads a project's Squad team. */
import path from 'node:path';
import { Refusal } from '../../protocol/refusal.ts';
import type { Role } from '../../protocol/vocabulary.ts';
import { oneLine } from '../../protocol/wording.ts';
import { modelName, readCharter } from './charter.ts';
import { withoutEmoji } from './markdown.ts';
import { isFolder, ProjectTree, UnusableFile } from './project-tree.ts';
import { isLeadTitle, mapRoles, whySkipped } from './roles.ts';
import { agentName, nameKey, readRoster, type RosterRow } from './roster.ts';
import {
  describeStateElsewhere,
  labelOf,
  readConfig,
  readRegistry,
  readWhole,
  type Casting,
  type Config,
  type SquadFolder,
} from './settings.ts';

export interface Squad {
  /** `.squad` or `.ai-team`, relative to the project's folder. It starts with `../` when it lies higher in the repository. */
  folder: string;
  members: SquadMember[];
  /** What was skipped or guessed, for the person. */
  notices: string[];
}

export interface SquadMember {
  /** Usable as an agent's name, and unique in any letter case. */
  name: string;
  /** The name as the Squad words it, where that differs. */
  squadName?: string;
  /** As the Squad words it, without emphasis or emoji. */
  title: string;
  role: Role;
  /** Relative to the project's folder, and really inside its repository. */
  charter?: string;
  /** As the Squad words it, which may be a display name. Absent for `auto`. */
  model?: string;
  /** Why it is listed but gets no agent, as Scribe and Ralph are. */
  skipped?: string;
}

const FOLDER_NAMES = ['.squad', '.ai-team'];
const MAX_ROWS = 200;
/** Names that mean something else in a room. */
const RESERVED_NAMES = ['user'];

/** Undefined when the project has none. Throws a `Refusal` for one that cannot be used. */
export async function readSquad(project: string): Promise<Squad | undefined> {
  const tree = await ProjectTree.open(project);
  const found = await findSquad(tree);
  if (found === undefined) return undefined;
  const notices = new Set<string>();
  const squad = { tree, path: found, notify: (notice: string) => void notices.add(oneLine(notice, 400)) };
  const members = await readMembers(squad);
  return { folder: tree.relative(found), members, notices: [...notices] };
}

/** Throws a `Refusal` when the roster cannot be used. */
export async function readMembers(squad: SquadFolder): Promise<SquadMember[]> {
  const [config, registry] = [await readConfig(squad), await readRegistry(squad)];
  describeStateElsewhere(config).forEach(squad.notify);
  const members: SquadMember[] = [];
  const listed = new Set<string>();
  const taken = new Set(RESERVED_NAMES);
  for (const row of await rosterOf(squad, config)) {
    const casting = registry.get(nameKey(row.name));
    if (row.retired || (/^retired$/i.test(casting?.status ?? '') && !/^active\b/i.test(row.status))) {
      squad.notify(`${row.name} is retired, and is left out.`);
    } else if (listed.has(row.name.toLowerCase())) {
      squad.notify(`${row.name} is listed twice. The first row counts.`);
    } else {
      listed.add(row.name.toLowerCase());
      members.push(await readMember(squad, row, freeName(row.name, taken), config, casting));
    }
  }

  const working = members.filter(({ skipped }) => !skipped);
  if (working.length === 0) {
    const cause = `${labelOf(squad, 'team.md')} lists no working member under "## Members".`;
    throw new Refusal('invalid-input', `${cause} Cast the team in Squad first, or run band team init.`);
  }
  const roles = mapRoles(working.map(({ title }) => title));
  for (const [index, member] of working.entries()) {
    member.role = roles[index] ?? member.role;
    if (member.role !== 'architect' && isLeadTitle(member.title))
      squad.notify(
        `A team has one Architect, so ${member.name} (${member.title}) gets the ${member.role} role.`,
      );
  }
  return members;
}

/** The nearest one. Beside each other, a folder with a roster beats one without. */
async function findSquad(tree: ProjectTree): Promise<string | undefined> {
  for (const level of tree.levels) {
    const folders = [];
    for (const name of FOLDER_NAMES) {
      const label = tree.relative(path.join(level, name));
      const folder = await orRefusal(tree.find(level, name), label);
      if (folder === undefined || !(await isFolder(folder))) continue;
      if (await orRefusal(tree.find(folder, 'team.md'), `${label}/team.md`)) return folder;
      folders.push(folder);
    }
    if (folders.length > 0) return folders[0];
  }
  return undefined;
}

async function rosterOf(squad: SquadFolder, config: Config): Promise<RosterRow[]> {
  const label = labelOf(squad, 'team.md');
  const text = await orRefusal(readWhole(squad, 'team.md'), label);
  if (text === undefined) {
    const parts = [
      `${label} is missing.`,
      ...describeStateElsewhere(config),
      'Put the roster there, or run band team init.',
    ];
    throw new Refusal('not-found', parts.join(' '));
  }
  const rows = await readRoster(text);
  if (!rows) {
    const fix = 'Add one with the columns Name, Role and Charter.';
    throw new Refusal('invalid-input', `${label} has no table with a Name column under "## Members". ${fix}`);
  }
  if (rows.length > MAX_ROWS)
    throw new Refusal('too-large', `${label} lists over ${MAX_ROWS} members. Shorten its Members table.`);
  return rows;
}

async function readMember(
  squad: SquadFolder,
  row: RosterRow,
  name: string,
  config: Config,
  casting: Casting | undefined,
): Promise<SquadMember> {
  const member = { name, ...(name === row.name ? {} : { squadName: oneLine(row.name, 100) }) };
  const skipped = whySkipped(row.name, row.title, row.status);
  if (skipped) return { ...member, title: oneLine(row.title, 200), role: 'custom', skipped };
  if (member.squadName) squad.notify(`${member.squadName} is called ${name} in Band.`);

  const names = [row.name, casting?.key, casting?.previous_name].filter((each) => each !== undefined);
  const charter = await readCharter(squad, row, names);
  if (!charter) squad.notify(`${name} has no charter, and works by Band's own role alone.`);
  const keys = [...names, ...(charter ? [path.basename(path.dirname(charter.path))] : [])].map(nameKey);
  const override = Object.entries(config.agentModelOverrides).find(([key]) => keys.includes(nameKey(key)));
  const model = override ? modelName(override[1]) : (charter?.model ?? modelName(config.defaultModel));
  return {
    ...member,
    title: oneLine(row.title || charter?.title || withoutEmoji(casting?.role ?? ''), 200),
    role: 'engineer',
    ...(charter && { charter: squad.tree.relative(charter.path) }),
    ...(model && { model }),
  };
}

function freeName(written: string, taken: Set<string>): string {
  const wanted = agentName(written);
  let name = wanted;
  for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${wanted}-${count}`;
  taken.add(name.toLowerCase());
  return name;
}

async function orRefusal<Result>(work: Promise<Result>, label: string): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof UnusableFile)) throw error;
    const fix = "Keep the Squad's files in the repository, as ordinary files of at most 1 MB.";
    throw new Refusal('invalid-input', `${label} ${error.message}. ${fix}`);
  }
}
