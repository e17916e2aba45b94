/** Turns a server as written into one that a coding tool can start. This may run the file's commands. */
import { exec } from 'node:child_process';
import { stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import type { McpServer } from '../../harness/coding-agent.ts';
import { homeOf, type Place } from '../../harness/mcp/sources.ts';
import { oneLine, type Harness } from '../../protocol/index.ts';
import { decodeText } from '../../storage/encoding.ts';
import { describeFileError, readIfPresent, type LocalDefinition, type ServerEntry } from './server-file.ts';
import { UnusableServer, Variables } from './variables.ts';

const COMMAND_SECONDS = 10;

/** Throws an `UnusableServer`. `missing` names the variables that it uses and that are not set. */
export async function resolveServer(
  entry: ServerEntry,
  harness: Harness,
  place: Place,
): Promise<{ server: McpServer; missing: string[] }> {
  const { definition, source } = entry;
  const variables = new Variables(source.dialect, place);
  const name = toolSafeName(entry.name);
  const resolveValues = async (written: Record<string, string>): Promise<Record<string, string>> => {
    const pairs = Object.entries(written).map(async ([key, text]) => {
      const value = variables.expand(text);
      if (source.dialect !== 'omp') return [key, value] as const;
      if (text.startsWith('!')) return [key, await outputOf(value.slice(1), key, place)] as const;
      return [key, (text === value && variables.lookUp(value)) || value] as const;
    });
    return Object.fromEntries(await Promise.all(pairs));
  };

  let server: McpServer;
  if (definition.type === 'stdio') {
    const env = {
      ...(await readEnvFile(definition, variables, place)),
      ...(await resolveValues(definition.env)),
    };
    const command = fromHome(variables.expand(definition.command), place);
    const args = definition.args.map((word) => variables.expand(word));
    const cwd = resolve(place.folder, fromHome(variables.expand(definition.cwd ?? '.'), place));
    server = { name, type: 'stdio', env, ...(await startingIn(cwd, { command, args }, place)) };
  } else {
    const headers = checkHeaders(await resolveValues(definition.headers));
    server = { name, type: definition.type, url: resolveUrl(definition.url, variables), headers };
  }
  if (harness === 'omp')
    checkTakenLiterally(server.type === 'stdio' ? server.env : server.headers, variables);
  return { server, missing: [...variables.missing] };
}

export function resolveUrl(written: string, variables: Variables): string {
  const url = variables.expand(written);
  if (URL.canParse(url) && /^https?:$/.test(new URL(url).protocol)) return url;
  const unset = variables.namesIn(written).filter((name) => variables.missing.has(name));
  const fix = unset.length > 0 ? ` Set ${oneLine(unset.join(', '), 200)}.` : '';
  throw new UnusableServer(`Its "url" is not an http or https address.${fix}`);
}

export async function readEnvFile(
  { envFile }: LocalDefinition,
  variables: Variables,
  place: Place,
): Promise<Record<string, string>> {
  if (envFile === undefined) return {};
  const unusable = (why: string): UnusableServer =>
    new UnusableServer(`Its "envFile", ${oneLine(envFile, 200)}, ${why}.`);
  const file = resolve(place.folder, fromHome(variables.expand(envFile), place));
  const bytes = await readIfPresent(file).catch((error: unknown) => {
    throw unusable(`cannot be read (${describeFileError(error)})`);
  });
  if (!bytes) throw unusable('does not exist');
  return parseEnv(decodeText(bytes).text) as Record<string, string>;
}

/** Tools build the names of a model's tools from it, and let those that begin like Band's own pass unasked. */
function toolSafeName(name: string): string {
  const safe = name.replace(/[^\w-]+/g, '-').replace(/^[-_]+|[-_]+$/g, '') || 'server';
  return /^band(?:$|[-_])/i.test(safe) ? `mcp-${safe}` : safe;
}

function fromHome(path: string, { environment }: Place): string {
  return /^~(?:$|[\\/])/.test(path) ? join(homeOf(environment), path.slice(1)) : path;
}

/** Tools start a server in the project's folder, and not all can be told another. So a shell goes there first. */
async function startingIn(
  cwd: string,
  { command, args }: { command: string; args: string[] },
  { folder }: Place,
): Promise<{ command: string; args: string[] }> {
  if (cwd === folder) return { command, args };
  if (!(await stat(cwd).catch(() => undefined))?.isDirectory()) {
    throw new UnusableServer('Its "cwd" is not a folder.');
  }
  if (process.platform !== 'win32') {
    return { command: '/bin/sh', args: ['-c', 'cd "$0" && exec "$@"', cwd, command, ...args] };
  }
  if ([cwd, command, ...args].some((word) => /["%&<>^|()\r\n]/.test(word))) {
    throw new UnusableServer(
      'On Windows, a server with a "cwd" can have none of " % & < > ^ | ( ) in its command.',
    );
  }
  return { command: 'cmd.exe', args: ['/d', '/c', 'cd', '/d', cwd, '&&', command, ...args] };
}

/** What a failed command printed may be a secret, so it is not shown. */
function outputOf(command: string, key: string, { folder, environment }: Place): Promise<string> {
  return new Promise((resolve, reject) => {
    const limit = { timeout: COMMAND_SECONDS * 1000, killSignal: 'SIGKILL' } as const;
    const child = exec(
      command,
      { cwd: folder, env: environment, windowsHide: true, ...limit },
      (error, output) => {
        if (!error && output.trim()) return resolve(output.trim());
        const what = error?.killed
          ? `took over ${COMMAND_SECONDS} seconds`
          : error
            ? 'failed'
            : 'printed nothing';
        reject(
          new UnusableServer(`The command for its "${oneLine(key, 80)}" ${what}. Try it in a terminal.`),
        );
      },
    );
    child.stdin?.end();
  });
}

/** A tool that meets a bad header quotes its value in the error. */
function checkHeaders(headers: Record<string, string>): Record<string, string> {
  for (const [key, value] of Object.entries(headers)) {
    try {
      new Headers().set(key, value);
    } catch {
      throw new UnusableServer(
        `Its header "${oneLine(key, 80)}" holds a character that HTTP does not allow.`,
      );
    }
  }
  return headers;
}

/** Oh My Pi reads every value once more: it runs one that starts with `!`, and fills in one that names a variable. */
function checkTakenLiterally(values: Record<string, string>, variables: Variables): void {
  for (const [key, value] of Object.entries(values)) {
    const isCommand = value.startsWith('!');
    if (!isCommand && (variables.lookUp(value) || value) === value) continue;
    const misreading = isCommand ? 'a command to run' : 'the name of a variable to send';
    throw new UnusableServer(`Oh My Pi would take the value of its "${oneLine(key, 80)}" for ${misreading}.`);
  }
}
