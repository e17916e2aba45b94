/** Runs a coding tool in a sandbox as a person would, with no Band around it. */
import assert from 'node:assert/strict';
import type { Harness } from '../../server/protocol/vocabulary.ts';
import { RunningCommand } from './running-command.ts';
import type { Sandbox } from './sandbox.ts';

const commandLines: Record<Harness, (prompt: string) => string[]> = {
  'claude-code': (prompt) => ['claude', '--print', prompt, '--allowedTools', 'Bash'],
  codex: (prompt) => ['codex', 'exec', '--sandbox', 'danger-full-access', prompt],
  copilot: (prompt) => ['copilot', '--allow-all-tools', '--prompt', prompt],
  omp: (prompt) => ['omp', '--approval-mode=yolo', '--print', prompt],
  opencode: (prompt) => ['opencode', 'run', prompt],
};

/** One prompt in a new conversation, with commands allowed. Script the model first. */
export async function runOutsideBand(
  sandbox: Sandbox,
  harness: Harness,
  prompt: string,
  { cwd = sandbox.project.path, environment = {} } = {},
): Promise<void> {
  const command = new RunningCommand(commandLines[harness](prompt), {
    cwd,
    env: { ...sandbox.environment, ...environment },
  });
  command.end();
  const { code, stdout, stderr } = await command.finished;
  assert.equal(code, 0, `${harness} failed:\n${stdout}${stderr}`);
}
