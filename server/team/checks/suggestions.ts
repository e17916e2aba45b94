/** Guesses a project's checks from the files in its folder. It runs nothing, and no text of theirs gets into a command. */
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { RoomChecks } from '../../protocol/index.ts';
import { foldersUpward } from '../../roles/team-file/locate.ts';
import { readSmallTextFile } from '../../storage/small-text-file.ts';

type Suggestion = RoomChecks['suggestions'][number];

interface Project {
  folder: string;
  names: string[];
  /** The first name in the folder that matches. */
  find(name: RegExp): string | undefined;
  /** Empty for a file that is missing or cannot be read. */
  read(name: string): Promise<string>;
}

/** A file that marks a kind of project, and the commands for it, quickest first. */
type Kind = [marker: RegExp, commands: (text: string, project: Project) => string[] | Promise<string[]>];

const MOST_SUGGESTIONS = 5;
const isWindows = process.platform === 'win32';

const PYTHON_SETTINGS =
  /^(?:pyproject\.toml|(?:pytest|tox)\.ini|setup\.(?:cfg|py)|Pipfile|.*requirements.*\.txt)$/;
const PYTHON_TEST = /^(?:test_.*|.*_test)\.py$/;

/** These name the project's own way to test, which goes before a language's usual one. */
const TASK_RUNNERS: Kind[] = [
  [
    /^\.?justfile$/i,
    (text) =>
      tasks('just', (name) => new RegExp(`^@?${name}(?: +(?:\\*\\w+|\\S+=\\S+))* *:(?!=)`, 'm').test(text)),
  ],
  [
    /^(?:GNUm|M|m)akefile$/,
    (text) =>
      tasks('make', (name) => new RegExp(`^(?:[\\w-]+ +)*${name}(?: +[\\w-]+)* *:(?!:?=)`, 'm').test(text)),
  ],
  [
    /^Taskfile\.ya?ml$/i,
    (text) => tasks('task', (name) => new RegExp(`^ {2}(?: {2})?${name}:(?!\\S)`, 'm').test(text)),
  ],
];

const LANGUAGES: Kind[] = [
  [/^package\.json$/, packageScripts],
  [/^deno\.jsonc?$/, (text) => [/"test"\s*:\s*"/.test(text) ? 'deno task test' : 'deno test']],
  [/^Cargo\.toml$/, (text) => [/^\[workspace\]/m.test(text) ? 'cargo test --workspace' : 'cargo test']],
  [/^go\.mod$/, () => ['go vet ./...', 'go test ./...']],
  [new RegExp(`${PYTHON_SETTINGS.source}|${PYTHON_TEST.source}|^(?:conftest|manage)\\.py$`), pythonTests],
  [
    /^(?:build|settings)\.gradle(?:\.kts)?$/,
    (_, project) => [`${wrapperOr('gradle', 'gradlew', project)} test`],
  ],
  [/^pom\.xml$/, (_, project) => [`${wrapperOr('mvn', 'mvnw', project)} -B test`]],
  [/\.(?:slnx?|[cf]sproj)$/, () => ['dotnet test']],
  [/^Package\.swift$/, () => ['swift test']],
  [/^mix\.exs$/, () => ['mix test']],
  [/^build\.zig$/, (text) => (text.includes('"test"') ? ['zig build test'] : [])],
  [/^pubspec\.yaml$/, (text) => [/sdk:\s*flutter/.test(text) ? 'flutter test' : 'dart test']],
  [/^Gemfile$/, (text) => (/\brspec\b/.test(text) ? ['bundle exec rspec'] : [])],
  [/^composer\.json$/, (text) => ('test' in manifestOf(text).scripts ? ['composer test'] : [])],
];

export async function suggestChecks(folder: string): Promise<Suggestion[]> {
  const names = await namesIn(folder);
  const project: Project = {
    folder,
    names,
    find: (pattern) => names.find((name) => pattern.test(name)),
    read: async (name) => (await readSmallTextFile(join(folder, name)).catch(() => undefined))?.text ?? '',
  };
  const suggest = async ([marker, commandsFor]: Kind): Promise<Suggestion[]> => {
    const foundIn = project.find(marker);
    if (foundIn === undefined) return [];
    const commands = await commandsFor(await project.read(foundIn), project);
    return commands.map((command) => ({ command, foundIn }));
  };
  const ownWay = (await Promise.all(TASK_RUNNERS.map(suggest))).find((found) => found.length > 0);
  return ownWay ?? (await Promise.all(LANGUAGES.map(suggest))).flat().slice(0, MOST_SUGGESTIONS);
}

async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch((): string[] => [])).sort();
}

function tasks(runner: string, has: (name: string) => boolean): string[] {
  const main = ['test', 'check'].find(has);
  return main ? [...['lint'].filter(has), main].map((name) => `${runner} ${name}`) : [];
}

function wrapperOr(program: string, wrapper: string, project: Project): string {
  if (!project.find(new RegExp(`^${wrapper}$`))) return program;
  return isWindows ? wrapper : `./${wrapper}`;
}

const Manifest = z.object({
  scripts: z.record(z.string(), z.unknown()).catch({}),
  packageManager: z.string().catch(''),
});

function manifestOf(text: string): z.infer<typeof Manifest> {
  try {
    return Manifest.parse(JSON.parse(text));
  } catch {
    return Manifest.parse({});
  }
}

/** npm's placeholder, a script that never ends, and one that rewrites the files. */
const UNFIT_SCRIPT =
  /no tests? specified|^\s*(?:echo\b[^&|;]*|exit \d+|true)?\s*$|--(?:watch(?:All)?|fix|write)(?:=true)?(?![\w=-])|\b(?:(?:tsc|mocha|ava)\b[^&|;]* -w\b|vitest (?:watch|dev|--ui)|playwright test --ui|nodemon|cypress open|ng test\s*$)/i;

async function packageScripts(text: string, { folder }: Project): Promise<string[]> {
  const { scripts, packageManager } = manifestOf(text);
  const bodyOf = (name: string): string => (typeof scripts[name] === 'string' ? scripts[name] : '');
  const fit = (...names: string[]): string[] =>
    names.filter((name) => !UNFIT_SCRIPT.test(bodyOf(name))).slice(0, 1);
  const main = fit('test', 'test:ci', 'test:unit', 'check');
  const ranByMain = main.flatMap((name) => `${bodyOf(`pre${name}`)} ${bodyOf(name)}`.split(/[\s&;|]+/));
  const quick = [...fit('typecheck', 'type-check', 'check-types'), ...fit('lint')];
  const chosen = [...quick.filter((name) => !ranByMain.includes(name)), ...main];
  const manager = /^(npm|pnpm|yarn|bun)@/.exec(packageManager)?.[1] ?? (await managerByLockFile(folder));
  // `bun test` is Bun's own runner, and not the script.
  return chosen.map((name) => `${manager} ${name === 'test' && manager !== 'bun' ? '' : 'run '}${name}`);
}

const LOCK_FILES = Object.entries({
  'pnpm-lock.yaml': 'pnpm',
  'pnpm-workspace.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
});

/** A workspace keeps one lock file, at its root. */
async function managerByLockFile(folder: string): Promise<string> {
  for (const each of await foldersUpward(folder)) {
    const names = await namesIn(each);
    const [, manager] = LOCK_FILES.find(([name]) => names.includes(name)) ?? [];
    if (manager) return manager;
  }
  return 'npm';
}

async function pythonTests(_text: string, project: Project): Promise<string[]> {
  const test = await pythonRunner(project);
  if (!test) return [];
  const manager = project.find(/^(?:uv|poetry|pdm|Pipfile)\.lock$/)?.replace('.lock', '');
  if (manager) return [`${manager === 'Pipfile' ? 'pipenv' : manager} run python ${test}`];
  const own = project.find(/^\.?venv$/);
  if (own) return [`${own}${isWindows ? '\\Scripts\\python' : '/bin/python'} ${test}`];
  return [`${isWindows ? 'python' : 'python3'} ${test}`];
}

async function pythonRunner(project: Project): Promise<string | undefined> {
  const settings = project.names.filter((name) => PYTHON_SETTINGS.test(name));
  const texts = await Promise.all(settings.map((name) => project.read(name)));
  if (project.find(/^(?:pytest\.ini|conftest\.py)$/) || texts.some((text) => /\bpytest\b/.test(text)))
    return '-m pytest';
  if (project.find(/^manage\.py$/)) return 'manage.py test';
  for (const directory of ['.', 'tests', 'test']) {
    const test = (await namesIn(join(project.folder, directory))).find((name) => PYTHON_TEST.test(name));
    if (test === undefined) continue;
    // unittest finds no plain functions, and no file that is named otherwise.
    const isUnittest =
      test.startsWith('test') && /\bTestCase\b/.test(await project.read(join(directory, test)));
    if (!isUnittest) return '-m pytest';
    return directory === '.' ? '-m unittest' : `-m unittest discover -s ${directory}`;
  }
  return undefined;
}
