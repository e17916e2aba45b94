/** One skill, held in memory: reading it from its folder, and writing out what was read. */
import type { Dirent } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { count } from '../protocol/wording.ts';
import { admitMarkdown, LINK_REFUSED, listSome, NOT_A_FILE, readOnce, type FileContent } from './disk.ts';
import { MANIFEST, readManifest, type Manifest } from './manifest.ts';
import { Flaw, type Problems } from './problems.ts';
import { decodeMarkdown } from './text.ts';

export interface Skill extends Manifest {
  /** The real path that it was read from. */
  source: string;
  /** All but the manifest, by their paths in the skill, with `/`. */
  files: Map<string, FileContent>;
}

export const LIMITS = { skills: 64, entries: 4096, files: 2000, bytes: 16 * 1024 * 1024 } as const;

const EXCESSES = {
  skills: `There are more than ${LIMITS.skills} skills. Remove some.`,
  entries: `It holds more than ${count(LIMITS.entries)} files and folders. Give the skills a folder of their own.`,
  files: `The skills hold more than ${count(LIMITS.files)} files. Remove some.`,
  bytes: 'The skills hold more than 16 MB. Remove the large files.',
};

/** What the skills of one folder have used of their limits. */
export class Budget {
  constructor(
    private readonly folder: string,
    readonly used = { skills: 0, entries: 0, files: 0, bytes: 0 },
  ) {}

  get isExceeded(): boolean {
    return (['skills', 'entries', 'files', 'bytes'] as const).some((what) => this.used[what] > LIMITS[what]);
  }

  spend(what: keyof typeof LIMITS, amount = 1): void {
    this.used[what] += amount;
    if (this.used[what] > LIMITS[what]) throw new Flaw(EXCESSES[what], { path: this.folder });
  }

  async list(folder: string): Promise<Dirent[]> {
    const entries = await listSome(folder, LIMITS.entries - this.used.entries + 1);
    this.spend('entries', entries.length);
    return entries;
  }
}

export function isManifest(name: string): boolean {
  return name.toLowerCase() === MANIFEST.toLowerCase();
}

/** Undefined when it has an error, which is then among the `problems`. */
export function readSkill(folder: string, budget: Budget, problems: Problems): Promise<Skill | undefined> {
  return problems.attempt(folder, async () => {
    budget.spend('skills');
    const paths = await listFiles(folder, '', budget, problems);
    const manifestName = chooseManifest(paths.filter(isManifest), folder, problems);
    const manifestPath = join(folder, manifestName);
    const manifest = await problems.attempt(manifestPath, async () => {
      const { content } = await readOnce(manifestPath, (bytes) => {
        admitMarkdown(bytes);
        budget.spend('bytes', bytes);
      });
      const remarks = problems.about(manifestPath);
      return readManifest(decodeMarkdown(content, remarks), basename(folder), remarks);
    });
    if (!manifest) return undefined;
    const files = new Map<string, FileContent>();
    for (const path of paths.filter((one) => !isManifest(one)))
      files.set(path, await readOnce(join(folder, path), (bytes) => budget.spend('bytes', bytes)));
    return { ...manifest, source: folder, files };
  });
}

/** `folder` exists and is empty. */
export async function writeSkill(
  { text, files }: Pick<Skill, 'text' | 'files'>,
  folder: string,
): Promise<void> {
  await writeFile(join(folder, MANIFEST), text, { flag: 'wx' });
  for (const [path, { content, isExecutable }] of files) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content, { flag: 'wx', mode: isExecutable ? 0o755 : 0o644 });
  }
}

async function listFiles(
  skill: string,
  prefix: string,
  budget: Budget,
  problems: Problems,
): Promise<string[]> {
  const paths: string[] = [];
  for (const entry of await budget.list(join(skill, prefix))) {
    const path = prefix + entry.name;
    if (entry.isFile()) budget.spend('files');
    // The manifest's kind is judged as it is read.
    if (isManifest(path)) paths.push(path);
    else if (entry.isDirectory()) paths.push(...(await listFiles(skill, `${path}/`, budget, problems)));
    else if (!entry.isFile())
      problems.error(join(skill, path), entry.isSymbolicLink() ? LINK_REFUSED : NOT_A_FILE);
    else if (isManifest(entry.name))
      problems.error(
        join(skill, path),
        'A skill cannot be nested in another. Move it out, or rename this file.',
      );
    else paths.push(path);
  }
  return paths;
}

function chooseManifest(names: string[], folder: string, problems: Problems): string {
  const [first, second] = names;
  if (first === undefined) throw new Flaw(`It has no ${MANIFEST}.`);
  const chosen = names.includes(MANIFEST) ? MANIFEST : first;
  if (chosen !== MANIFEST) {
    if (second) throw new Flaw(`It has both ${first} and ${second}. Keep one, as ${MANIFEST}.`);
    problems
      .about(join(folder, chosen))
      .mend(`The file must be named ${MANIFEST}.`, 'Band renames its copy.');
  }
  for (const name of names.filter((one) => one !== chosen))
    problems.about(join(folder, name)).warn(`Band reads ${MANIFEST}, and leaves this file out.`);
  return chosen;
}
