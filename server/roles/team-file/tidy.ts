/** Brings what people write in a team file to the one spelling that its shape takes. */
import { Harness, harnessCommands, harnessTitles, Permission, Role } from '../../protocol/vocabulary.ts';
import { oneLine } from '../../protocol/wording.ts';
import { RoutingHint, TeamFile, TeamMember } from './shape.ts';

export type Place = PropertyKey[];
type Fields = Record<string, unknown>;

export interface Remarks {
  warn(place: Place, text: string): void;
  refuse(place: Place, text: string): never;
}

const HARNESS_WORDS = new Map<string, string>([
  ...Harness.options.flatMap((harness) =>
    [harness, harnessTitles[harness], harnessCommands[harness]].map((word) => [fold(word), harness] as const),
  ),
  ['githubcopilot', 'copilot'],
  ['codexcli', 'codex'],
]);

/** Letter case, spaces, `-` and `_` make no difference. */
export function fold(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, '');
}

export function isCommandKey(key: string): boolean {
  return ['checks', 'setup'].includes(fold(key));
}

/** What a file has for Band to run, and nothing else. */
export function commandsIn(written: unknown): Fields {
  const commands = Object.entries(isFields(written) ? written : {}).filter(([key]) => isCommandKey(key));
  return commands.length > 0 ? Object.fromEntries(commands) : { checks: [] };
}

export function tidyTeam(written: unknown, remarks: Remarks): unknown {
  if (!isFields(written)) return written;
  const {
    version = '1',
    members,
    routing,
    checks,
    ...rest
  } = knownFields(written, TeamFile.shape, [], remarks);
  const number = typeof version === 'string' ? Number(version) : Number.NaN;
  if (number >= 2) {
    remarks.refuse(['version'], `This is version ${number} of the format, and Band reads 1. Update Band.`);
  }
  const each = (list: unknown, key: string, tidy: typeof tidyHint): unknown =>
    Array.isArray(list)
      ? list.map((item: unknown, index) => (isFields(item) ? tidy(item, [key, index], remarks) : item))
      : list;
  return {
    version: number,
    ...rest,
    // Commands that are all commented out leave a file that is still meant for them.
    ...(Object.keys(written).some(isCommandKey) && {
      checks: typeof checks === 'string' ? [checks] : (checks ?? []),
    }),
    members: each(members, 'members', tidyMember),
    routing: each(routing, 'routing', tidyHint),
  };
}

function tidyMember(written: Fields, place: Place, remarks: Remarks): Fields {
  const member = knownFields(written, TeamMember.shape, place, remarks);
  const among = (choices: string[]) => (word: string) => choices.find((one) => fold(one) === fold(word));
  const spellings: Record<string, (word: string) => string | undefined> = {
    name: bare,
    role: among(Role.options),
    harness: (word) => HARNESS_WORDS.get(fold(word)),
    permission: (word) => (fold(word) === 'yolo' ? 'full' : among(Permission.options)(word)),
    effort: (word) => word.toLowerCase(),
  };
  for (const [key, spell] of Object.entries(spellings)) {
    const word = member[key];
    if (typeof word === 'string') member[key] = spell(word) ?? word;
  }
  return member;
}

function tidyHint(written: Fields, place: Place, remarks: Remarks): Fields {
  const hint = knownFields(written, RoutingHint.shape, place, remarks);
  const to = typeof hint.to === 'string' ? hint.to.split(/[,+]/) : hint.to;
  if (isWords(to)) hint.to = to.map(bare).filter(Boolean);
  if (isWords(hint.examples)) hint.examples = hint.examples.join(', ') || undefined;
  return hint;
}

/** A key with no value counts as left out. */
function knownFields(written: Fields, shape: object, place: Place, remarks: Remarks): Fields {
  const known = Object.keys(shape);
  const fields: Fields = {};
  for (const [typed, value] of Object.entries(written)) {
    const key = fold(typed);
    if (!known.includes(key)) {
      const ignored = `The key "${oneLine(typed, 60)}" is ignored. This Band knows ${known.join(', ')} there.`;
      if (key !== '$schema' && !typed.startsWith('x-')) remarks.warn([...place, typed], ignored);
    } else if (key in fields) remarks.refuse([...place, typed], `"${key}" is given twice. Keep one.`);
    else if (value !== null && value !== '') fields[key] = value;
  }
  return fields;
}

function bare(name: string): string {
  return name.trim().replace(/^@/, '');
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isWords(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((word) => typeof word === 'string');
}
