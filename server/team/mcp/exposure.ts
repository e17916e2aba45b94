/** Works out what a server as written would be given and would run, without running anything or filling in a variable. */
import type { Place } from '../../harness/mcp/sources.ts';
import { readEnvFile } from './resolve.ts';
import type { ServerEntry } from './server-file.ts';
import { Variables } from './variables.ts';

/** `$NAME`, `${NAME}` and `{env:NAME}`, which Band may leave as they are and a coding tool may still fill in. */
const OTHER_SPELLINGS = /(?<=\$\{?|\{env:)\w+/g;

export interface Exposure {
  /** Its environment variables or headers, each with the person's variables or the command that fills it. */
  values: { key: string; written: string; variables: string[]; command?: string }[];
  /** What its `envFile` sets, by name. */
  fromFile: [name: string, value: string][];
}

/** Throws an `UnusableServer`, so that nobody is asked about a server that could not start. */
export async function exposureOf({ definition, source }: ServerEntry, place: Place): Promise<Exposure> {
  const variables = new Variables(source.dialect, place);
  const isLocal = definition.type === 'stdio';
  const written = isLocal ? definition.env : definition.headers;
  const texts = isLocal
    ? [definition.command, ...definition.args, definition.cwd ?? '', definition.envFile ?? '']
    : [definition.url];
  for (const text of [...texts, ...Object.values(written)]) variables.checkFillable(text);

  const isOmp = source.dialect === 'omp';
  const values = Object.entries(written).map(([key, text]) => {
    if (isOmp && text.startsWith('!'))
      return { key, written: text, variables: [], command: text.slice(1).trim() };
    const others = [...(isOmp ? [text] : []), ...(text.match(OTHER_SPELLINGS) ?? [])];
    const set = others.filter((name) => variables.lookUp(name) !== undefined);
    return { key, written: text, variables: [...new Set([...variables.namesIn(text), ...set])] };
  });
  const fromFile = isLocal ? Object.entries(await readEnvFile(definition, variables, place)) : [];
  return { values, fromFile: fromFile.sort(([one], [other]) => (one < other ? -1 : 1)) };
}
