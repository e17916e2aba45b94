/** Temporary projects with a Squad or a memory in them. */
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Harness } from '../../../server/protocol/index.ts';
import type { LoadedTeam } from '../../../server/roles/team-file/read.ts';
import { knowledgeFor } from '../../../server/team/project/knowledge.ts';

export type Files = Record<string, string | Buffer>;
export type Project = ReturnType<ReturnType<typeof useProjects>>;

/** The ways in which editors save one text. */
export const savings: Record<string, (text: string) => Buffer> = {
  'UTF-8': (text) => Buffer.from(text),
  'a BOM and CRLF': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  'UTF-16': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'no last line break': (text) => Buffer.from(text.trimEnd()),
};

export function roster(...rows: string[]): string {
  const table = ['Name | Role | Charter | Status', '--- | --- | --- | ---', ...rows];
  return `# Team\n\n## Members\n\n${table.map((row) => `| ${row} |\n`).join('')}`;
}

/** Call it inside `describe`. Each project is a repository, and `../` in a file's name lies outside it. */
export function useProjects() {
  const made: string[] = [];
  afterEach(() => made.splice(0).forEach((root) => fs.rmSync(root, { recursive: true, force: true })));
  return (files: Files = {}) => {
    const root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), 'band-squad-')));
    made.push(root);
    const folder = path.join(root, 'project');
    const at = (file: string) => path.join(folder, file);
    const prepared = (file: string) => {
      fs.mkdirSync(path.dirname(at(file)), { recursive: true });
      return at(file);
    };
    const write = (file: string, content: string | Buffer) => fs.writeFileSync(prepared(file), content);
    fs.mkdirSync(at('.git'), { recursive: true });
    for (const [file, content] of Object.entries(files)) write(file, content);
    return {
      folder,
      at,
      write,
      read: (file: string) => fs.readFileSync(at(file), 'utf8'),
      list: (within: string) => fs.readdirSync(at(within)).sort(),
      link: (file: string, target: string) => fs.symlinkSync(at(target), prepared(file)),
      pipe: (file: string) => execFileSync('mkfifo', [prepared(file)]),
      git: (...words: string[]) =>
        execFileSync('git', ['-c', 'user.name=Owner', '-c', 'user.email=owner@example.test', ...words], {
          cwd: folder,
          env: { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: '1' },
          stdio: 'pipe',
        }),
    };
  };
}

interface StartOptions {
  team?: Partial<LoadedTeam>;
  isLead?: boolean;
  harness?: Harness;
  below?: string;
}

/** What an agent of that name is given at a Start. */
export async function start(project: Project, name: string, options: StartOptions = {}) {
  const { team, isLead = false, harness = 'copilot', below = '' } = options;
  const notices: string[] = [];
  const { text, skills, tools } = await knowledgeFor(
    { agent: { name, harness }, isLead, folder: project.at(below), warn: (notice) => notices.push(notice) },
    {
      version: 1,
      project: project.folder,
      file: '.band/team.yaml',
      warnings: [],
      routing: [],
      members: [
        { name: 'Compass', role: 'architect' },
        { name: 'Anvil', role: 'engineer' },
      ],
      ...team,
    },
  );
  return {
    text,
    notices,
    skills: skills.map((skill) => path.relative(project.folder, skill)),
    remember: (kind: 'decision' | 'learning', note: string, why?: string) =>
      tools[0]!.run({ kind, text: note, why }),
  };
}
