/** Finds the two trees that a scope stands for, and reads their difference. */
import { Refusal, type ChangedFile, type ChangeScope, type FileSides } from '../../protocol/index.ts';
import { requireByName } from '../conversation/addressing.ts';
import { findByName } from '../conversation/mentions.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { AgentReference } from '../work/workplace.ts';
import type { KeptCheckpoint, Trees } from './checkpoint.ts';
import { findTurn, requireKept } from './find-turn.ts';
import { changedPaths, netChange } from './net-change.ts';
import { presentTree, requireGit } from './require-git.ts';

interface Span {
  title: string;
  /** Undefined when nothing has changed. */
  trees: Trees | undefined;
  /** The one who made all of it, or the turns that may have, oldest first. */
  madeBy: AgentReference | KeptCheckpoint[];
}

export interface ScopedFile {
  file: ChangedFile;
  sides: FileSides;
  /** Undefined where no kept turn changed it. */
  lastWriter(): Promise<AgentReference | undefined>;
}

/** A client reads a scope file by file, so the last answers from git are remembered. */
export class Scopes {
  private readonly taskTrees = new LastAnswer<Trees | undefined>();
  private readonly comparison = new LastAnswer<ChangedFile[]>();

  constructor(readonly work: RoomWork) {}

  async list(scope: ChangeScope): Promise<{ title: string; files: ChangedFile[] }> {
    this.taskTrees.forget();
    const { title, trees } = await this.resolve(scope);
    return { title, files: trees ? await this.compare(trees) : [] };
  }

  async read(scope: ChangeScope, path: string): Promise<ScopedFile> {
    const { workspace } = this.work.files;
    const { trees, madeBy } = await this.resolve(scope);
    const file = trees && (await this.compare(trees)).find((each) => each.path === path);
    if (!trees || !file) {
      const problem = `${JSON.stringify(path.slice(0, 300))} is not among these changes.`;
      throw new Refusal('not-found', `${problem} List them again.`);
    }
    const lastWriter = async (): Promise<AgentReference | undefined> => {
      if (!Array.isArray(madeBy)) return madeBy;
      for (const turn of madeBy.toReversed())
        if ((await changedPaths(workspace, turn)).includes(path)) return turn.agent;
      return undefined;
    };
    return { file, sides: await workspace.sides(trees.before, trees.after, file), lastWriter };
  }

  private compare({ before, after }: Trees): Promise<ChangedFile[]> {
    return this.comparison.to(`${before} ${after}`, () => this.work.files.workspace.compare(before, after));
  }

  private async resolve(scope: ChangeScope): Promise<Span> {
    const { work } = this;
    await requireGit(work.place);
    await work.checkpoints.recover();
    switch (scope.of) {
      case 'turn': {
        const { agent, place, trees } = requireKept(
          await findTurn(work.services.database, scope.turnId, work.roomId),
        );
        return {
          title: `${agent.name}'s ${place === 'landing' ? 'landed work' : 'turn'}`,
          trees,
          madeBy: agent,
        };
      }
      case 'task':
        return this.ofTask(scope.number);
      case 'result': {
        const result = await work.checkpoints.records.findResult(scope.resultId);
        if (!result)
          throw new Refusal('not-found', 'That result changed no files, or its checkpoint was pruned.');
        return { title: 'Result', trees: result, madeBy: await this.turnsInFolder(result.at) };
      }
      case 'request':
        return {
          title: 'Latest request',
          trees: await this.ofRequest(),
          madeBy: await this.turnsInFolder(Infinity),
        };
      case 'worktree': {
        const agent = await findAuthor(work, scope.agent);
        const [unlanded] = await work.worktrees.unlanded(agent.id);
        const trees = unlanded && { before: unlanded.base, after: unlanded.tree };
        return { title: `${agent.name}'s worktree`, trees, madeBy: agent };
      }
    }
  }

  private async ofTask(number: number): Promise<Span> {
    const { roomId, parts, checkpoints, files } = this.work;
    const all = (await checkpoints.records.endedFor(number)).filter(
      ({ place, undone }) => place !== 'landing' && !undone,
    );
    if (all.length === 0 && !(await parts.hub.listTasks(roomId)).some((task) => task.number === number))
      throw new Refusal('not-found', `This room has no task ${number}.`);
    const turns = all.filter((turn) => turn.state === 'kept');
    const key = turns.map(({ turnId }) => turnId).join();
    return {
      title: `Task ${number}${turns.length < all.length ? ' (less turns that have no checkpoint)' : ''}`,
      trees: await this.taskTrees.to(key, () => netChange(files.workspace, turns)),
      madeBy: turns,
    };
  }

  private async ofRequest(): Promise<Trees | undefined> {
    const { files, place } = this.work;
    const before = await files.baseline('request');
    return before === null ? undefined : { before, after: await presentTree(place) };
  }

  private async turnsInFolder(until: number): Promise<KeptCheckpoint[]> {
    const kept = await this.work.checkpoints.records.kept();
    return kept.filter(({ place, undone, at }) => place !== 'worktree' && !undone && at <= until);
  }
}

class LastAnswer<Answer> {
  private last: { question: string; answer: Answer } | undefined;

  async to(question: string, ask: () => Promise<Answer>): Promise<Answer> {
    if (this.last?.question === question) return this.last.answer;
    const answer = await ask();
    this.last = { question, answer };
    return answer;
  }

  forget(): void {
    this.last = undefined;
  }
}

/** By id or name, also of an agent that has left the room and its work behind. */
export async function findAuthor(work: RoomWork, nameOrId: string): Promise<AgentReference> {
  const present = await work.localAgents();
  const find = (agents: AgentReference[]): AgentReference | undefined =>
    agents.find(({ id }) => id === nameOrId) ?? findByName(agents, nameOrId);
  return (
    find(present) ??
    find((await work.worktrees.unlanded()).map(({ agent }) => agent)) ??
    requireByName(present, nameOrId)
  );
}
