/** `band run`: hosts a room in the current folder, from its task to its result. */
import { type ApprovalPolicy, ConnectionError, ensureTeam, errorMessage, openHost } from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { exitCodes, wrongUsage } from '../exit-codes.ts';
import { readMessage } from '../input.ts';
import type { OutputOptions } from '../output.ts';
import { bold } from '../show/style.ts';
import { shortId } from '../show/text.ts';
import {
  type EnteredRoom,
  enterNewRoom,
  enterOldRoom,
  enterPastSession,
  type Resumption,
} from './enter-room.ts';
import { Follower, isHostedElsewhere, type RunContext } from './follow.ts';
import { Interrupts } from './interrupts.ts';
import { JsonReport, type RunResult, TextReport } from './report.ts';
import { Screen } from './screen.ts';

interface RunOptions extends OutputOptions {
  with?: string[];
  room?: string;
  approve?: ApprovalPolicy;
  check?: string[];
  budget?: number;
  tokenBudget?: number;
  maxIdleHops?: number;
  detach?: boolean;
  /** From `band sessions resume`. */
  resume?: Resumption;
}

const NO_TASK = 'Give a task, as in: band run "Fix the failing test". Or carry on in a room with --room ID.';
const NO_MESSAGE = 'Give the first message, as in: band sessions resume ID "Now add the tests".';

export async function run(argument: string | undefined, options: RunOptions): Promise<void> {
  const interrupts = new Interrupts();
  let task = argument === undefined ? undefined : await readMessage(argument, 'task');
  const isOnTerminal = process.stdin.isTTY && process.stdout.isTTY && argument !== '-';
  const isInteractive = isOnTerminal && !options.json && !options.detach;
  if (task === undefined && options.room && options.with) {
    throw wrongUsage('Agents join a room with a message. Give a task too, or leave out --with.');
  }

  const screen = new Screen();
  const report = options.json ? new JsonReport() : new TextReport(screen);
  const setStatus: RunContext['setStatus'] = (status) => screen.setStatus(options.json ? undefined : status);
  try {
    if (isInteractive) screen.takeKeyboard();
    if (task === undefined && !options.room) {
      if (isInteractive)
        task = await screen.dialogue((dialogue) => dialogue.ask(`${bold('Task')} › `), interrupts.signal);
      if (!task) throw wrongUsage(options.resume ? NO_MESSAGE : NO_TASK);
    }
    setStatus(() => 'Starting');
    await withServer(async (client) => {
      const { hostId } = await client.request(openHost, {
        kind: 'terminal',
        folder: process.cwd(),
        trusted: true,
        approve: options.approve ?? (isOnTerminal || options.detach ? 'ask' : 'none'),
        detach: options.detach,
      });
      const context = { client, hostId, report, screen, interrupts, isInteractive, setStatus };
      const entered = await enter(context, task, options);
      const onlyFollows = isHostedElsewhere(entered.room, hostId);
      report.room(entered.room, onlyFollows);
      if (onlyFollows && options.approve) {
        report.explain(
          `--approve ${options.approve} does not apply: the window that hosts this room decides.`,
        );
      }
      await see(context, entered, options);
    });
  } finally {
    await screen.close();
  }
}

async function enter(
  context: RunContext,
  task: string | undefined,
  options: RunOptions,
): Promise<EnteredRoom> {
  const { client, report, interrupts } = context;
  const { room, maxIdleHops, check: checks, budget: usd, tokenBudget: tokens } = options;
  const limits = { maxIdleHops, checks, budget: (usd ?? tokens) ? { usd, tokens } : undefined };
  if (options.resume) {
    const entered = await enterPastSession(client, task ?? '', options.resume);
    interrupts.expectCleanStop();
    const name = entered.addedAgent?.name;
    if (name) report.explain(`No agent ran on that tool, so ${name} was added. Change it with "band agent".`);
    return entered;
  }
  if (room) {
    interrupts.expectCleanStop();
    return enterOldRoom(client, room, task, { with: options.with ?? [], ...limits });
  }
  const { agents, created, squad } = await client.request(ensureTeam, {});
  if (created) report.teamMade(agents);
  if (squad) report.explain(`This project has a Squad in ${squad}. To work with it, run "band team import".`);
  interrupts.expectCleanStop();
  return enterNewRoom(client, task ?? '', {
    with: options.with ?? agents.map(({ name }) => name),
    ...limits,
  });
}

/** Sees the run through. Once the room has been announced, a result follows whatever happens. */
async function see(context: RunContext, entered: EnteredRoom, options: RunOptions): Promise<void> {
  const { report, screen, interrupts } = context;
  const { room, message, start } = entered;
  const follower = new Follower(context, entered);
  let result: RunResult = { status: 'detached' };
  try {
    if (!options.detach || interrupts.signal.aborted) result = await follower.follow();
    else if (message) report.news(message);
  } catch (error) {
    const fix = ` No message is lost. To carry on, run: band run --room ${shortId(room.id)}`;
    result = {
      status: 'failed',
      detail: errorMessage(error) + (error instanceof ConnectionError ? fix : ''),
    };
  }
  await screen.close();
  if (result.detail) report.explain(result.detail);
  report.result(result, room.id, Date.now() - start.at - follower.idleMilliseconds);
  process.exitCode = interrupts.exitCode ?? exitCodeFor(result.status);
}

function exitCodeFor(status: RunResult['status']): number {
  if (status === 'finished' || status === 'detached') return exitCodes.finished;
  return status === 'failed' ? exitCodes.failed : exitCodes.needsPerson;
}
