/** Reads a Squad's JSON files: `config.json` and the casting registry. */
import path from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import * as z from 'zod';
import { orNotice, UnusableFile, type ProjectTree } from './project-tree.ts';
import { nameKey } from './roster.ts';

export interface SquadFolder {
  tree: ProjectTree;
  /** Absolute. */
  path: string;
  notify: (notice: string) => void;
}

const text = z.string().optional().catch(undefined);
const Config = z.object({
  defaultModel: text,
  agentModelOverrides: z.record(z.string(), text).catch({}),
  teamRoot: text,
  stateLocation: text,
  stateBackend: text,
});
export type Config = z.infer<typeof Config>;

const Casting = z.object({ persistent_name: text, previous_name: text, role: text, status: text });
export type Casting = z.infer<typeof Casting> & { key: string };
const Registry = z.object({ agents: z.record(z.string(), Casting.catch({})) });

export async function readConfig(squad: SquadFolder): Promise<Config> {
  return (await readJson(squad, 'config.json', Config)) ?? { agentModelOverrides: {} };
}

/** By `nameKey`. */
export async function readRegistry(squad: SquadFolder): Promise<Map<string, Casting>> {
  const registry = await readJson(squad, 'casting/registry.json', Registry);
  return new Map(
    Object.entries(registry?.agents ?? {}).map(([key, casting]) => [
      nameKey(casting.persistent_name ?? key),
      { ...casting, key },
    ]),
  );
}

/** Says so where the Squad keeps its state somewhere that Band does not look. */
export function describeStateElsewhere({ teamRoot, stateLocation, stateBackend }: Config): string[] {
  const notices = [];
  if (teamRoot && !/^\.[\\/]?$/.test(teamRoot))
    notices.push('config.json names another folder as teamRoot, which Band does not follow.');
  if ([stateLocation, stateBackend].some((place) => place && !/^(local|worktree)$/i.test(place)))
    notices.push('config.json keeps state outside the working tree. Band reads only what is in it.');
  return notices;
}

export function readJson<Shape extends z.ZodType>(
  squad: SquadFolder,
  name: string,
  shape: Shape,
): Promise<z.infer<Shape> | undefined> {
  const read = async (): Promise<z.infer<Shape> | undefined> => {
    const source = await readWhole(squad, name);
    if (!source?.trim()) return undefined;
    const checked = shape.safeParse(parseJson(source));
    if (!checked.success) throw new UnusableFile('does not have the form that Squad gives it');
    return checked.data;
  };
  return orNotice(read(), labelOf(squad, name), squad.notify);
}

export async function readWhole(squad: SquadFolder, name: string): Promise<string | undefined> {
  const file = await squad.tree.read(squad.path, name);
  if (file && !file.whole) throw new UnusableFile('is over the limit of 1 MB');
  return file?.text;
}

export function labelOf(squad: SquadFolder, name: string): string {
  return squad.tree.relative(path.join(squad.path, name));
}

function parseJson(source: string): unknown {
  const errors: ParseError[] = [];
  try {
    const value: unknown = parse(source, errors, { allowTrailingComma: true });
    if (errors.length === 0) return value;
  } catch (error) {
    // The parser recurses, so very deep nesting overflows the stack.
    if (!(error instanceof RangeError)) throw error;
  }
  throw new UnusableFile('is not valid JSON');
}
