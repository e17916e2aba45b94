/** The team file's `setup` command, which a worktree runs once the person has confirmed it. */
import { createHash } from 'node:crypto';
import { join, relative, sep } from 'node:path';
import { Refusal } from '../../protocol/index.ts';
import { locateTeamFile } from '../../roles/team-file/locate.ts';
import { readProjectCommands, type ProjectCommands } from '../checks/project-commands.ts';
import { runProjectCommand } from '../checks/run-command.ts';
import { clip } from '../clip.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { AgentReference } from '../work/workplace.ts';
import type { WorktreeRecord } from './records.ts';

const SHOWN_OUTPUT_BYTES = 8 * 1024;

export class Setup {
  /** The commands that were declined under each host. The next host may have somebody to ask. */
  private readonly declined = new WeakMap<object, string>();

  constructor(private readonly work: RoomWork) {}

  /** The command, unless there is none, it is the one that has `done` its job, or it is not allowed. */
  async due(
    agent: AgentReference,
    done: string | undefined,
    stopping: AbortSignal,
  ): Promise<string | undefined> {
    const { roomId, folder, services, parts } = this.work;
    const command = (await this.read())?.setup;
    const host = parts.hosted()?.host ?? this;
    if (command === undefined || command === done || this.declined.get(host) === command) return undefined;
    const location = await locateTeamFile(folder);
    if (!location) return undefined;
    const file = relative(folder, join(location.project, location.file)).replaceAll(sep, '/');
    const ending = await services.approvals.ask(
      { roomId, folder, agent, granted: new Set() },
      {
        kind: 'project-file',
        // The file's permissions are confirmed apart from this, under its plain path.
        path: `${file} (setup)`,
        effects: [`In each new worktree, run ${command}`],
        digest: createHash('sha256').update(command).digest('hex'),
      },
      stopping,
    );
    if (ending.type === 'withdrawn') throw new Error(ending.reason);
    if (ending.answer.decision === 'allow') return command;
    if (this.declined.get(host) === command) return undefined;
    this.declined.set(host, command);
    const fix = ending.by === 'policy' ? ' Confirm it once with --approve ask, or use --approve all.' : '';
    await services.activity.notice(
      roomId,
      'info',
      `Worktrees are not set up: "setup" in ${file} is not confirmed.${fix}`,
    );
    return undefined;
  }

  /** The output goes into a notice, which stays on this machine. The error also reaches the hub. */
  async run(command: string, record: WorktreeRecord, stopping: AbortSignal): Promise<void> {
    const { agent } = record;
    const folder = join(record.folder, (await this.read())?.directory ?? '');
    const { roomId, environment, services } = this.work;
    const { activity, processes, settings } = services;
    const { setupSeconds } = (await settings.read()).worktrees;
    await activity.notice(roomId, 'info', `Setting up the worktree of ${agent.name}: ${command}`);
    const { state, exitCode, output } = await runProjectCommand({
      command,
      folder,
      environment,
      processes,
      milliseconds: setupSeconds * 1000,
      signal: stopping,
    });
    stopping.throwIfAborted();
    if (state === 'passed') return;
    const ending = exitCode === null ? 'failed' : `exited with ${exitCode}`;
    const what = state === 'timed-out' ? `took more than ${setupSeconds} s (worktrees.setupSeconds)` : ending;
    const shown = clip(output.trim(), SHOWN_OUTPUT_BYTES) || 'It printed nothing.';
    await activity.notice(roomId, 'error', `The set-up for ${agent.name} ${what}, in ${folder}:\n${shown}`);
    throw new Error(
      `The set-up of its worktree ${what}. Mend "setup" in the team file, or what it runs, then retry.`,
    );
  }

  /** A broken team file is reported as the agent's tool starts, and the set-up runs once it is mended. */
  private async read(): Promise<ProjectCommands | undefined> {
    try {
      return await readProjectCommands(this.work.folder);
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }
}
