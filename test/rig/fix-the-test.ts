/** A whole task for an Architect and an Engineer, shared by the terminal test, the editor test and the demo. */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import type { ScriptedModel } from './model/scripted-model.ts';
import {
  editFile,
  readFile,
  roomTool,
  runCommand,
  say,
  together,
  type Reply,
  type Step,
} from './model/steps.ts';
import type { Sandbox } from './sandbox.ts';

export const task = 'The median test fails. Find out why and fix it.';
export const testCommand = 'node --test';
export const report =
  'Fixed. `median` sorted its numbers as text, so 10 came before 9. It now sorts a copy numerically ' +
  "(`median.js:2`). I reviewed the diff and asked for one correction; the Engineer's last run of `node --test` passes.";

/** What the person is asked, in order. */
export const approvals = ['Edit median.js', `Run ${testCommand}`, 'Edit median.js', `Run ${testCommand}`];

export const files = {
  'package.json': '{ "name": "statistics", "type": "module", "scripts": { "test": "node --test" } }\n',
  'median.js': `export function median(values) {
  const sorted = values.sort();
  const middle = Math.floor(sorted.length / 2);
  return sorted.length % 2 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2;
}
`,
  'median.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { median } from './median.js';

test('median of numbers with different lengths', () => {
  assert.equal(median([10, 9, 2]), 9);
});
`,
};

export const fixedLine = 'const sorted = [...values].sort((a, b) => a - b);';

/** Each step that follows a tool first checks what that tool really returned. */
export function scriptTheFix(model: ScriptedModel): void {
  model.script('You are Architect,', [
    together(say('I will read the code before I hand this over.'), readFile('median.js')),
    after(
      /values\.sort\(\)/,
      roomTool('create_task', { subject: 'Fix the sort in median', assignee: 'Engineer' }),
    ),
    say(
      '@Engineer task #1: `median.js:2` sorts numbers as text, so `median([10, 9, 2])` gives 2. ' +
        'Sort numerically, change nothing else, and report the result of `node --test`.',
    ),
    after(/passes/, roomTool('get_changes')),
    after(
      /\+ {2}const sorted = values\.sort\(\(a, b\) => a - b\);/,
      say(
        "@Engineer one correction: `sort` reorders the caller's array. Sort a copy, and run the test again.",
      ),
    ),
    after(/sorts a copy/, roomTool('get_changes')),
    after(
      /\+ {2}const sorted = \[\.\.\.values\]/,
      roomTool('review', { verdict: 'approve', text: 'It sorts a copy, numerically.' }),
    ),
    roomTool('update_task', { number: 1, status: 'completed' }),
    say(report),
  ]);
  model.script('You are Engineer,', [
    after(/task #1/, roomTool('update_task', { number: 1, status: 'in_progress' })),
    editFile('median.js', 'values.sort();', 'values.sort((a, b) => a - b);'),
    runCommand(testCommand),
    after(/pass 1/, roomTool('update_task', { number: 1, status: 'in_review' })),
    say('`median.js` now sorts numerically. `node --test` passes: 1 test, 0 failures.'),
    after(/one correction/, editFile('median.js', 'values.sort(', '[...values].sort(')),
    runCommand(testCommand),
    after(/pass 1/, say('`median` now sorts a copy. `node --test` still passes: 1 test, 0 failures.')),
  ]);
}

export function projectTestPasses({ project, environment }: Sandbox): boolean {
  return spawnSync(process.execPath, ['--test'], { cwd: project.path, env: environment }).status === 0;
}

function after(expected: RegExp, reply: Reply): Step {
  return ({ latestInput }) => {
    assert.match(latestInput, expected);
    return reply;
  };
}
