/** What the tests of each way to install Band share: a bare machine, a small task, and the files to expect. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { runCommand, say } from './model/steps.ts';
import type { Sandbox } from './sandbox.ts';
import { ENGINEER } from './team.ts';

const COMPILERS = /(^|-)(c\+\+|g\+\+|cc|gcc|clang|clang\+\+|c89|c99|make|gmake|cmake|ninja)(-[\d.]+)?$/;

/** Makes the sandbox's PATH one folder of links to what it had, less compilers and the programs named. */
export function stripPath({ root, environment }: Sandbox, ...unwanted: string[]): void {
  const links = fs.mkdtempSync(join(root, 'bin-'));
  const taken = new Set(unwanted);
  for (const folder of environment.PATH!.split(delimiter)) {
    for (const name of fs.readdirSync(folder)) {
      if (!taken.has(name) && !COMPILERS.test(name)) fs.symlinkSync(join(folder, name), join(links, name));
      taken.add(name);
    }
  }
  environment.PATH = links;
}

/** The words after `band`, for a task that needs the server, its store, the skills and Claude Code. */
export const smallTask = {
  addAgent: ['agent', 'add', 'Engineer', '--harness', 'claude-code', '--role', 'engineer'],
  run: ['run', 'Make a file', '--approve', 'all'],
  script: ({ model }: Sandbox) => model.script(ENGINEER, [runCommand('touch made'), say('I made it.')]),
  assertDone({ model, project }: Sandbox): void {
    model.assertFinished();
    assert.ok(project.exists('made'));
  },
};

const IN_EVERY_PACKAGE = [
  /^package\.json$/,
  /^readme\.md$/i,
  /^LICENSE(\.txt)?$/,
  /^THIRD-PARTY-NOTICES\.md$/,
  /^dist\/band\.cjs$/,
  /^dist\/build\.json$/,
  /^dist\/extension\.cjs$/,
  /^dist\/server\/[\w-]+\.c?js$/,
  /^dist\/terminal\/[\w-]+\.js$/,
  /^dist\/ui\/[\w-]+\.(js|css|ttf|png)$/,
  /^skills\/band-[\w/-]+\.md$/,
];

/** Every file is of a kind that all packages have or that `more` names, and each of those kinds is there. */
export function assertHoldsOnly(files: string[], more: RegExp[]): void {
  const kinds = [...IN_EVERY_PACKAGE, ...more];
  assert.deepEqual(
    {
      surplus: files.filter((file) => !kinds.some((kind) => kind.test(file))),
      missing: kinds.filter((kind) => !files.some((file) => kind.test(file))),
    },
    { surplus: [], missing: [] },
  );
}

export function filesIn(folder: string): string[] {
  return fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)));
}
