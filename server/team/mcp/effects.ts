/** Puts the MCP servers of a project's file into words for the person who confirms them. */
import { createHash } from 'node:crypto';
import type { Place } from '../../harness/mcp/sources.ts';
import type { ProjectFileRequest } from '../../protocol/index.ts';
import { createRedactor } from '../redaction.ts';
import { exposureOf, type Exposure } from './exposure.ts';
import { shownUrl } from './grant.ts';
import { leftOut, type ServerEntry, type ServerFile } from './server-file.ts';
import { UnusableServer } from './variables.ts';

const redact = createRedactor({});
/** A word of these alone cannot hide a second command. */
const INERT = /^[\w.~+/\\=:@,-]+$/;

export interface Review {
  /** The file without the servers that could not start, and with a problem for each. */
  file: ServerFile;
  request: ProjectFileRequest;
}

export async function review(file: ServerFile, place: Place): Promise<Review> {
  const usable: { entry: ServerEntry; effect: string }[] = [];
  const problems = [...file.problems];
  for (const entry of file.entries) {
    try {
      usable.push({ entry, effect: describe(entry, await exposureOf(entry, place)) });
    } catch (error) {
      if (!(error instanceof UnusableServer)) throw error;
      problems.push(`${file.source.label}: ${leftOut(entry.name, error.message)}`);
    }
  }
  // Comments, layout and the order of the servers are no change.
  const content = usable
    .map(({ entry, effect }) => JSON.stringify([entry.name, entry.definition, effect]))
    .sort();
  const digest = createHash('sha256').update(content.join('\n')).digest('hex');
  return {
    file: { ...file, entries: usable.map(({ entry }) => entry), problems },
    request: {
      kind: 'project-file',
      path: file.source.label,
      effects: usable.map(({ effect }) => effect),
      digest,
    },
  };
}

function describe({ name, definition }: ServerEntry, { values, fromFile }: Exposure): string {
  const given = values.map(({ key, variables, command }) => {
    if (command !== undefined) return `${key} (by running ${command})`;
    return variables.length > 0 ? `${key} (from your ${variables.join(' and ')})` : key;
  });
  const listed = (noun: string, list: string[]): string[] =>
    list.length > 0 ? [`the ${noun}${list.length > 1 ? 's' : ''} ${list.join(', ')}`] : [];
  if (definition.type !== 'stdio') {
    const headers = listed('header', given).map((text) => `, sending ${text}`);
    return `MCP server ${name}: connect to ${shownUrl(definition.url)}${headers.join('')}`;
  }
  const { command, args, cwd, envFile } = definition;
  return [
    `MCP server ${name}: run ${[command, ...args].map(shownWord).join(' ')}`,
    ...(cwd === undefined ? [] : [`in ${cwd}`]),
    ...listed('variable', given).map((text) => `with ${text}`),
    ...listed('variable', fromFile).map((text) => `with ${text} from ${envFile}`),
  ].join(', ');
}

function shownWord(word: string, index: number, words: string[]): string {
  if (!INERT.test(word)) return /^[^\s"']+$/.test(word) ? word : JSON.stringify(word);
  const flag = words[index - 1] ?? '';
  return /^--[\w-]+$/.test(flag) ? redact(`${flag} ${word}`).replace(/^\S+ /, '') : redact(word);
}
