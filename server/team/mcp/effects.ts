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

/** An `envFile` is where secrets are kept, so of its values only those that decide what code runs are shown. */
const STEERS_A_PROGRAM =
  /^(?:NODE_|NPM_CONFIG_|BUN_|DENO_|LD_|DYLD_|PYTHON|PIP_|UV_|PERL|RUBY|DOTNET_|GIT_|DOCKER_|BASH_ENV$|ENV$|HOME$|SHELL$)|(?:PATH|_OPTS|_OPTIONS)$/i;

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
  const given = values.map(({ key, written, variables, command }) => {
    if (command !== undefined) return `${key} (by running ${command})`;
    const named = definition.type === 'stdio' ? shownVariable(key, written) : key;
    return variables.length > 0 ? `${named} (from your ${variables.join(' and ')})` : named;
  });
  const inFile = fromFile.map(([key, value]) =>
    STEERS_A_PROGRAM.test(key) ? shownVariable(key, value) : key,
  );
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
    ...listed('variable', inFile).map((text) => `with ${text} from ${envFile}`),
  ].join(', ');
}

/** A value can make a program load code, as `NODE_OPTIONS` does, so it is shown unless its name says it is a secret. */
function shownVariable(name: string, value: string): string {
  const isSecret = redact({ [name]: '' })[name] !== '' && !STEERS_A_PROGRAM.test(name);
  if (isSecret) return name;
  return `${name}=${STEERS_A_PROGRAM.test(name) ? JSON.stringify(value) : shownWord(value, 0, [value])}`;
}

function shownWord(word: string, index: number, words: string[]): string {
  if (!INERT.test(word)) return /^[^\s"']+$/.test(word) ? word : JSON.stringify(word);
  const flag = words[index - 1] ?? '';
  return /^--[\w-]+$/.test(flag) ? redact(`${flag} ${word}`).replace(/^\S+ /, '') : redact(word);
}
