/** Turns a team file's text into a team, or says which line is wrong and how to put it right. */
import { posix } from 'node:path';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type Document } from 'yaml';
import type * as z from 'zod';
import { errorMessage, Refusal } from '../../protocol/refusal.ts';
import { count, oneLine } from '../../protocol/wording.ts';
import { memberKey } from './member-key.ts';
import { TeamFile } from './shape.ts';
import { commandsIn, fold, isCommandKey, tidyTeam, type Place, type Remarks } from './tidy.ts';

export interface ParsedTeam {
  team: TeamFile;
  warnings: string[];
  /** Each path that the file names, for the checks that need the disk. `where` is the file and line. */
  paths: { path: string; where: string }[];
}

/** A file whose members are wrong can still give its `commands`. */
export type TeamFilePart = 'whole' | 'commands';

const MOST_WARNINGS = 20;
const SOURCES = ['charter', 'instructions', 'skills'] as const;

const SYNTAX_FIXES: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BAD_DQ_ESCAPE: 'Write a path with /, or put it in single quotes.',
  DUPLICATE_KEY: 'Keep one, or start the next member with "- ".',
  MULTIPLE_DOCS: 'Remove the "---" line.',
};

/** `label` names the file in messages. Throws a `Refusal`. */
export function parseTeamFile(text: string, label: string, part: TeamFilePart = 'whole'): ParsedTeam {
  const lines = new LineCounter();
  const source = text.replace(/\r\n?/g, '\n');
  // Only null is not text, so that a model named 5.10 or a member named 007 stays as it was written.
  const document = parseDocument(source, {
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    lineCounter: lines,
    prettyErrors: false,
    logLevel: 'error',
  });
  const at = (offset: number): string => `${label}, line ${Math.max(1, lines.linePos(offset).line)}`;
  const where = (place: Place): string => at(offsetOf(document, place));
  const warnings: string[] = [];
  const remarks: Remarks = {
    warn: (place, remark) => {
      if (warnings.length < MOST_WARNINGS) warnings.push(`${where(place)}: ${remark}`);
    },
    refuse: (place, remark) => {
      throw invalid(where(place), remark);
    },
  };

  const conflict = source.search(/^<{7} /m);
  if (conflict >= 0) throw invalid(at(conflict), 'A merge conflict is unresolved. Finish the merge.');
  const [mistake] = document.errors;
  if (mistake) {
    const fix = SYNTAX_FIXES[mistake.code] ?? 'Check the indentation, and quote a value that has : # or @.';
    const cause =
      mistake.code === 'MULTIPLE_DOCS' ? 'A second document starts' : oneLine(mistake.message, 160);
    throw invalid(at(mistake.pos[0]), `This is not valid YAML: ${cause}. ${fix}`);
  }

  refuseMisreadCommands(document, source, at);

  const written = expand(document, label) ?? {};
  const tidied = tidyTeam(part === 'whole' ? written : commandsIn(written), remarks);
  const checked = TeamFile.safeParse(tidied, { reportInput: true });
  if (!checked.success) {
    const problems = checked.error.issues
      .slice(0, 5)
      .map((issue) => `${where(issue.path)}: ${explain(issue)}`);
    throw new Refusal('invalid-input', problems.join('\n'));
  }
  const team = checked.data;
  if (team.members.length === 0 && (team.squad || !team.checks)) {
    const fix = 'List at least one under "members:", with a name and a role.';
    remarks.refuse(['members'], `The team has no members. ${fix}`);
  }
  checkMembers(team, remarks);
  const paths: ParsedTeam['paths'] = [];
  const inProject = (written: string, place: Place): string => {
    const path = relativePath(written, place, remarks);
    paths.push({ path, where: where(place) });
    return path;
  };
  if (team.squad) team.squad = inProject(team.squad, ['squad']);
  for (const [index, member] of team.members.entries()) {
    if (member.charter) member.charter = inProject(member.charter, ['members', index, 'charter']);
    if (member.skills) member.skills = inProject(member.skills, ['members', index, 'skills']);
  }
  return { team: { ...team, routing: routingAmongMembers(team, remarks) }, warnings, paths };
}

export function invalid(where: string, problem: string): Refusal {
  return new Refusal('invalid-input', `${where}: ${problem}`);
}

function expand(document: Document, label: string): unknown {
  try {
    return document.toJS({ maxAliasCount: 200 });
  } catch (error) {
    const cause = oneLine(errorMessage(error), 160);
    throw invalid(label, `Its aliases cannot be expanded: ${cause}. Write the values out.`);
  }
}

/** What YAML reads as another command than was meant, which might then pass. */
function refuseMisreadCommands({ contents }: Document, source: string, at: (offset: number) => string): void {
  for (const { key, value } of isMap(contents) ? contents.items : []) {
    if (!isScalar(key) || !isCommandKey(String(key.value)) || !isNode(value)) continue;
    visit(value, {
      Scalar(_, command) {
        const [start = 0, end = 0] = command.range ?? [];
        // The `!` of `! grep TODO src` is taken for a tag, and dropped.
        if (command.tag?.startsWith('!'))
          throw invalid(at(start), 'A command starts with !. Put it in quotes.');
        // An entry of a list may well go on over several lines, unless one of them looks like the next entry.
        const joint = command === value ? /\n/ : /\n *- /;
        if (command.type === 'PLAIN' && joint.test(source.slice(start, end))) {
          const fix =
            fold(String(key.value)) === 'checks'
              ? 'Start each command with "- ", all equally indented.'
              : 'Write "setup: |" above them.';
          throw invalid(at(start), `These lines would be joined into one command. ${fix}`);
        }
      },
    });
  }
}

function checkMembers({ members }: TeamFile, remarks: Remarks): void {
  const taken = new Set<string>();
  for (const [index, member] of members.entries()) {
    const key = memberKey(member.name);
    const place = ['members', index, 'name'];
    if (key === 'user') remarks.refuse(place, '"user" is what agents call you. Choose another name.');
    if (taken.has(key)) remarks.refuse(place, `Two members are named ${member.name}. Rename one.`);
    taken.add(key);
    const [first, second] = SOURCES.filter((source) => member[source] !== undefined);
    if (second)
      remarks.refuse(['members', index, second], `${member.name} has ${first} and ${second}. Keep one.`);
  }
}

function routingAmongMembers({ members, routing }: TeamFile, remarks: Remarks): TeamFile['routing'] {
  const names = new Map(members.map(({ name }) => [memberKey(name), name]));
  return routing.flatMap((hint, index) => {
    const to = hint.to.flatMap((typed) => {
      const name = names.get(memberKey(typed));
      const stranger = `No member is named "${oneLine(typed, 64)}", so no work is routed there.`;
      if (!name) remarks.warn(['routing', index, 'to'], stranger);
      return name ?? [];
    });
    return to.length > 0 ? [{ ...hint, to }] : [];
  });
}

function relativePath(written: string, place: Place, remarks: Remarks): string {
  const path = posix.normalize(written.replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');
  if (/\p{Cc}/u.test(path)) remarks.refuse(place, 'The path has a control character. Write it with /.');
  if (/^(?:\/|~(?:\/|$)|\.\.(?:\/|$)|[a-z]:)/i.test(path)) {
    remarks.refuse(place, "The path leads out of the project. Give one that starts at the project's folder.");
  }
  return path;
}

function explain(issue: z.core.$ZodIssue): string {
  const [section, , field] = issue.path;
  const key = String(field ?? section);
  const shown = typeof issue.input === 'string' ? ` "${oneLine(issue.input, 60)}"` : '';
  if (section === undefined) return 'A team file is made of keys, such as "members:". See `band team init`.';
  if (key === 'version') return 'The version is not known. Write "version: 1".';
  if ((key === 'checks' || key === 'setup') && issue.code !== 'too_big') return explainCommand(key, issue);
  if (issue.path.length === 2 && key !== 'checks') {
    const example = section === 'members' ? 'name and role' : 'work and to';
    return `Each entry of "${key}" needs keys of its own. Give it ${example}.`;
  }
  if (issue.code === 'invalid_value') {
    const cause = issue.input === undefined ? `"${key}" is missing` : `The ${key}${shown} is not known`;
    return `${cause}. Choose from ${issue.values.join(', ')}.`;
  }
  if (issue.input === undefined || issue.code === 'too_small') return `"${key}" is missing. Give it a value.`;
  if (issue.code === 'too_big') {
    const unit = issue.origin === 'array' ? 'entries' : 'characters';
    return `"${key}" is over the limit of ${count(Number(issue.maximum))} ${unit}. Shorten it.`;
  }
  if (issue.code !== 'invalid_type') return `The ${key}${shown} cannot be used: ${issue.message}.`;
  return issue.expected === 'array'
    ? `"${key}" must be a list. Start each entry with "- ".`
    : `"${key}" must be text. Put it in quotes.`;
}

function explainCommand(key: 'checks' | 'setup', { input, path }: z.core.$ZodIssue): string {
  if (input === null || typeof input === 'string')
    return `"${key}" has an empty command. Fill it in, or remove it.`;
  if (key === 'setup')
    return '"setup" must be one command. Join several with &&, and put the whole in quotes.';
  return path.length === 1
    ? '"checks" must be a list of commands. Start each with "- ".'
    : 'A check must be a command, as text. Put it in quotes if it has : or starts with [ or {.';
}

/** Of the deepest part of `place` that the file has. */
function offsetOf(document: Document, place: Place): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of place) {
    const pair = isMap(node)
      ? node.items.findLast(({ key }) => isScalar(key) && fold(String(key.value)) === fold(String(step)))
      : undefined;
    const start: unknown = isSeq(node) && typeof step === 'number' ? node.items[step] : pair?.key;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
  }
  return offset;
}
