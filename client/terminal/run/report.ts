/** Tells a run from its room to its result, to a person or as JSON lines. */
import {
  type Agent,
  type AgentCost,
  type Approval,
  type Budgets,
  type Cost,
  describeCost,
  describeDuration,
  describeSpending,
  harnessTitles,
  hasCost,
  isOutOfTokens,
  type Outcome,
  type ResultEntry,
  type Room,
} from '../../../server/protocol/index.ts';
import { entryLines } from '../json-lines.ts';
import { type JsonLine, serialize, warn, writeLines } from '../output.ts';
import { showApproval, showCovers, showHowToAnswer } from '../show/approval.ts';
import { showAgentCosts, showWhyUnknown } from '../show/cost.ts';
import { showEntry, showTask } from '../show/entries.ts';
import { bold, dim, green, red, yellow } from '../show/style.ts';
import { printableLine, shortId } from '../show/text.ts';
import type { News } from '../../sdk/feed.ts';
import type { Screen } from './screen.ts';

export interface RunResult {
  status: Outcome['status'] | 'detached';
  detail?: string;
  /** Undefined when nobody can say. */
  cost?: Cost;
  agents?: AgentCost[];
  budgets?: Budgets;
}

export interface Report {
  teamMade(agents: Agent[]): void;
  room(room: Room, isHostedElsewhere: boolean): void;
  news(news: News): void;
  /** An approval that nobody is asked about here. */
  waitsForAnswer(approval: Approval): void;
  /** Says on standard error what the person should know, such as why the room needs them. */
  explain(detail: string): void;
  /** The room is at rest, and the run may go on. */
  costSoFar(cost: Cost): void;
  result(result: RunResult, roomId: string, milliseconds: number): void;
}

export class JsonReport implements Report {
  /** The room's line must be the first. */
  #team: JsonLine[] = [];

  teamMade(agents: Agent[]): void {
    this.#team = [{ type: 'team', agents }];
  }

  room({ id, title, folder }: Room, isHostedElsewhere: boolean): void {
    const following = isHostedElsewhere ? [{ type: 'following' }] : [];
    this.#print([{ type: 'room', id, title, folder }, ...this.#team, ...following]);
  }

  news(news: News): void {
    this.#print(news.type === 'task' ? [{ type: 'task', ...news.task }] : entryLines(news));
  }

  waitsForAnswer(approval: Approval): void {
    const { id, agent, summary } = approval;
    warn(
      `${printableLine(`${agent.name} waits: ${summary}`)}\nAnswer with: band approve ${id}  or  band deny ${id}`,
    );
    this.#print(entryLines({ type: 'approval', id, at: approval.at, approval }));
  }

  explain(detail: string): void {
    warn(detail);
  }

  /** A script is offered no reply, so its result follows at once. */
  costSoFar(): void {}

  result({ status, detail, cost, agents = [] }: RunResult, roomId: string, durationMs: number): void {
    if (cost?.priceProblem) warn(cost.priceProblem);
    const figures = { costUsd: cost?.usd ?? null, tokens: cost?.tokens ?? null, durationMs };
    const parts = { costEstimated: cost?.estimated ?? false, cost: cost ?? null, agents };
    this.#print([{ type: 'result', status, ...figures, roomId, detail, ...parts }]);
  }

  #print(lines: JsonLine[]): void {
    writeLines(lines.map(serialize));
  }
}

export class TextReport implements Report {
  #lastExplained: string | undefined;
  /** While it is the latest news, what it says is not said again. */
  #card: ResultEntry | undefined;

  constructor(private readonly screen: Screen) {}

  teamMade(agents: Agent[]): void {
    const team = agents.map(({ name, harness }) => `${name} on ${harnessTitles[harness]}`).join(' and ');
    this.screen.print([`Made a team: ${printableLine(team)}. ${dim('Change it with "band agent".')}`]);
  }

  room({ id, participants }: Room, isHostedElsewhere: boolean): void {
    const agents = participants.filter(({ kind }) => kind === 'agent').map(({ name }) => name);
    this.screen.print([
      `${bold(`Room ${shortId(id)}`)} with ${printableLine(agents.join(', ') || 'no agents')}`,
      ...(isHostedElsewhere ? ['Another window hosts this room, so this run only follows it.'] : []),
    ]);
  }

  news(news: News): void {
    this.#card = news.type === 'result' ? news : undefined;
    if (news.type === 'message') this.#lastExplained = undefined;
    if (news.type === 'notice') this.#lastExplained = news.text;
    // The status line shows a call or a check while it runs.
    if ((news.type === 'tool' || news.type === 'checks') && news.state === 'running') return;
    this.screen.print(news.type === 'task' ? showTask(news.task) : showEntry(news));
  }

  waitsForAnswer(approval: Approval): void {
    this.screen.print([...showApproval(approval), ...showCovers(approval), ...showHowToAnswer(approval)]);
  }

  explain(detail: string): void {
    const isOnCard = this.#card?.caveats.some((caveat) => detail.startsWith(caveat));
    const isOnScreen =
      process.stdout.isTTY && process.stderr.isTTY && (isOnCard || detail === this.#lastExplained);
    if (!isOnScreen) warn(detail);
    this.#lastExplained = detail;
  }

  costSoFar(cost: Cost): void {
    const spending = describeSpending(cost);
    const isOnCard = this.#card && describeSpending(this.#card.cost) === spending;
    if (hasCost(cost) && !isOnCard) this.screen.print([dim(`Cost so far: ${spending}`)]);
  }

  result({ status, cost, agents = [], budgets }: RunResult, roomId: string, milliseconds: number): void {
    const room = shortId(roomId);
    if (status === 'detached') {
      return this.screen.print([
        'The team works on in the background.',
        `  Read it:     band log ${room}`,
        '  Answer it:   band approvals',
        `  Rejoin it:   band run --room ${room}`,
        `  Stop it:     band stop ${room}`,
      ]);
    }
    const { title, colour, next } = endingOf(status, room, budgets);
    const figures = [describeDuration(milliseconds), ...(cost ? [describeCost(cost)] : [])];
    if (cost?.priceProblem) warn(cost.priceProblem);
    this.screen.print([
      '',
      `${bold(colour(title))} · ${figures.join(' · ')}`,
      // One agent's share is the total again.
      ...(agents.length > 1 ? showAgentCosts(agents) : []),
      ...(cost ? showWhyUnknown(cost) : []),
      ...next.split('\n').map(dim),
    ]);
  }
}

function endingOf(
  status: Outcome['status'],
  room: string,
  budgets: Budgets | undefined,
): { title: string; colour: (text: string) => string; next: string } {
  const carryOn = `band run --room ${room}`;
  switch (status) {
    case 'finished':
      return { title: 'Finished', colour: green, next: `Carry on with: ${carryOn} "MESSAGE"` };
    case 'failed':
      return { title: 'Failed', colour: red, next: `Retry with: ${carryOn}` };
    case 'paused':
      return { title: 'Paused', colour: yellow, next: wayPastPause(carryOn, budgets) };
    case 'tasks-open':
      return { title: 'Tasks left open', colour: yellow, next: `Carry on with: ${carryOn} "MESSAGE"` };
    case 'unverified':
      return {
        title: 'Not verified',
        colour: yellow,
        next: `Carry on with: ${carryOn}\nOr take the work as it is: band accept ${room}`,
      };
    case 'denied':
      return {
        title: 'Denied by --approve none',
        colour: yellow,
        next: `To be asked, or to allow everything, use --approve ask or all: ${carryOn} --approve ask "Try again"`,
      };
    case 'waiting':
      return {
        title: 'Waiting for a host',
        colour: yellow,
        next: `Where the agent runs, in the room's folder: ${carryOn}`,
      };
    default:
      status satisfies 'stopped';
      return { title: 'Stopped', colour: yellow, next: `Carry on with: ${carryOn}` };
  }
}

/** At a budget, a room that is only continued pauses again. */
function wayPastPause(carryOn: string, { room, day }: Budgets = {}): string {
  if (day?.reached) return `Once the day's budget is raised, or tomorrow: ${carryOn}`;
  if (!room?.reached) return `Continue with: ${carryOn}`;
  return `Continue with a higher budget: ${carryOn} ${isOutOfTokens(room) ? '--token-budget N' : '--budget DOLLARS'}`;
}
