/** A throwaway machine for one test: a home, a git project, an environment and the scripted model. */
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { Harness } from '../../server/protocol/vocabulary.ts';
import { ScriptedModel } from './model/scripted-model.ts';
import { findProgram } from './prerequisite.ts';
import { toolSetups } from './tool-setup.ts';
import { defaultTools, toolBinFolder } from './tools.ts';

export interface SandboxOptions {
  /** The coding tools on PATH; Claude Code and Codex by default. Leave one out to test a missing tool. */
  tools?: Harness[];
  /** Tools that are installed but have no key. */
  signedOut?: Harness[];
  /** The project's first commit, by relative path; a README by default. */
  files?: Record<string, string>;
}

export interface Sandbox {
  root: string;
  home: string;
  bandHome: string;
  project: Project;
  /** Built from nothing: no key, setting or home of this machine gets in. */
  environment: Record<string, string>;
  model: ScriptedModel;
  /** Stops the model and deletes the folders. End your own processes first. */
  dispose(): Promise<void>;
}

/** Relative paths start at `path`. */
export interface Project {
  path: string;
  write(file: string, content: string): void;
  read(file: string): string;
  exists(file: string): boolean;
  /** Returns what git printed, less the last line break. */
  git(...words: string[]): string;
}

export async function createSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const { tools = defaultTools, signedOut = [], files = { 'README.md': '# Project\n' } } = options;
  const toolFolders = tools.map(toolBinFolder);
  // A short name, because socket paths below it are limited to about 100 bytes.
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'band-')));
  const folder = (name: string) => {
    fs.mkdirSync(join(root, name));
    return join(root, name);
  };
  const [home, bandHome, temporary] = [folder('home'), folder('band'), folder('tmp')];
  const model = await ScriptedModel.start();

  const environment: Record<string, string> = {
    PATH: [...toolFolders, ...basicFolders(folder('bin'))].join(delimiter),
    HOME: home,
    BAND_HOME: bandHome,
    TMPDIR: temporary,
    LANG: 'C.UTF-8',
    ...platformVariables(home, temporary),
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_AUTHOR_NAME: 'Owner',
    GIT_AUTHOR_EMAIL: 'owner@example.invalid',
    GIT_COMMITTER_NAME: 'Owner',
    GIT_COMMITTER_EMAIL: 'owner@example.invalid',
    npm_config_update_notifier: 'false',
  };
  // The default tools are set up even when they are not on PATH, since a test may name one by its path.
  for (const tool of new Set([...defaultTools, ...tools])) {
    const machine = { modelUrl: model.url, home, temporary, signedIn: !signedOut.includes(tool) };
    Object.assign(environment, toolSetups[tool](machine));
  }

  return {
    root,
    home,
    bandHome,
    project: createProject(folder('project'), files, environment),
    environment,
    model,
    async dispose() {
      await model.close();
      await fs.promises.rm(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** Node's own folder may hold the person's coding tools too, so only links to a few programs go on PATH. */
function basicFolders(links: string): string[] {
  const programs = {
    node: process.execPath,
    npm: findProgram('npm'),
    npx: findProgram('npx'),
    git: findProgram('git'),
    // OpenCode would download it.
    rg: findProgram('rg'),
  };
  if (process.platform === 'win32') {
    const folders = Object.values(programs).flatMap((path) => (path ? [dirname(path)] : []));
    return [...new Set(folders), join(process.env.SystemRoot ?? 'C:\\Windows', 'System32')];
  }
  for (const [name, path] of Object.entries(programs)) if (path) fs.symlinkSync(path, join(links, name));
  return [links, '/usr/bin', '/bin'];
}

function platformVariables(home: string, temporary: string): Record<string, string> {
  if (process.platform !== 'win32') return { SHELL: fs.existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh' };
  return {
    USERPROFILE: home,
    APPDATA: join(home, 'AppData', 'Roaming'),
    LOCALAPPDATA: join(home, 'AppData', 'Local'),
    TEMP: temporary,
    TMP: temporary,
    SystemRoot: process.env.SystemRoot ?? 'C:\\Windows',
    PATHEXT: '.COM;.EXE;.BAT;.CMD',
  };
}

function createProject(path: string, files: Record<string, string>, env: Record<string, string>): Project {
  const project: Project = {
    path,
    write(file, content) {
      fs.mkdirSync(dirname(resolve(path, file)), { recursive: true });
      fs.writeFileSync(resolve(path, file), content);
    },
    read: (file) => fs.readFileSync(resolve(path, file), 'utf8'),
    exists: (file) => fs.existsSync(resolve(path, file)),
    git: (...words) =>
      execFileSync('git', words, { cwd: path, env, encoding: 'utf8', stdio: 'pipe' }).replace(/\r?\n$/, ''),
  };
  for (const [file, content] of Object.entries(files)) project.write(file, content);
  project.git('init', '--initial-branch=main');
  project.git('add', '--all');
  project.git('commit', '--allow-empty', '--message', 'Start the project');
  return project;
}
