/** One agent's worktree: its files, git's record of it and Band's, kept in step. */
import { mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Conflict } from '../../protocol/index.ts';
import { NoRepository, openRepository } from '../../workspace/repository.ts';
import { WholeTrees } from '../../workspace/worktree-trees.ts';
import { GitWorktree, removeFiles } from '../../workspace/worktree.ts';
import { CheckOutputs } from '../checks/check-outputs.ts';
import { Serial } from '../serial.ts';
import { folderLocks } from '../work/locks.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { Workplace } from '../work/workplace.ts';
import { WorktreeRecords, type Footing, type WorktreeRecord, type WorktreeState } from './records.ts';

/** Names the folder's side in conflict markers. */
export const FOLDER_LABEL = 'project folder';

const registrations = new Serial();

export interface Contents {
  /** The files as they are, and the same less what the set-up and the checks left. Both are of the whole repository. */
  whole: string;
  own: string;
  /** Whether anything could land, and whether anything would be lost with it, which also counts files outside the folder. */
  hasWork: boolean;
  holdsAnything: boolean;
}

export interface TakenOver {
  /** The room's folder, and the same with the agent's work. */
  before: string;
  after: string;
  conflicts: Conflict[];
  /** With a conflict, the ref of the agent's files from before it. */
  keptAs?: string;
}

export class Worktree {
  private opened: Promise<WholeTrees> | undefined;

  /** `work` lends its git and its store. It may be another room's. */
  constructor(
    private readonly work: RoomWork,
    readonly record: WorktreeRecord,
  ) {}

  get place(): Workplace {
    const { folder, agent } = this.record;
    return { folder, workspace: this.work.files.workspace.at(folder), worktreeOf: agent };
  }

  get state(): WorktreeState {
    if (!this.record.state) throw new Error(`The worktree of ${this.record.agent.name} is not ready.`);
    return this.record.state;
  }

  trees(): Promise<WholeTrees> {
    const { files, environment, services, roomId } = this.work;
    const { home, snapshots } = services.paths;
    return (this.opened ??= openRepository(this.record.project, environment, [home]).then(
      (repository) => new WholeTrees(repository, files.workspace, join(snapshots, roomId)),
    ));
  }

  async git(): Promise<GitWorktree> {
    return new GitWorktree((await this.trees()).repository, this.record.root);
  }

  async save(change: Partial<WorktreeRecord>): Promise<void> {
    const { record, work } = this;
    const shown = (): string => JSON.stringify([record.agent, record.hasWork, record.state !== undefined]);
    const before = shown();
    await new WorktreeRecords(work.services.database).save(Object.assign(record, change));
    if (shown() !== before) work.parts.changed();
  }

  /** Starts afresh from the room's folder. The record is stored first, so that a killed server leaves nothing unknown. */
  async checkOut(): Promise<string> {
    const [trees, git] = await Promise.all([this.trees(), this.git()]);
    await this.save({ state: undefined, hasWork: false });
    await removeFiles(this.record.root);
    const part = await this.readProject();
    const origin = await trees.around(part);
    await this.keep({ origin });
    const parent = await trees.head();
    await registrations.run(async () => {
      await git.unregister();
      await git.register({ tree: origin, parent });
    });
    await git.fill();
    // Git converts what `.gitattributes` names as it writes, and one edit would then land as a change of every line.
    const filled = await this.snapshot(this.record.root);
    if (filled !== origin) await this.rewrite(filled, await trees.graft(filled, part));
    await mkdir(this.record.folder, { recursive: true });
    return origin;
  }

  /** Whatever is there now is nobody's work. */
  async begin(origin: string, setup: string | undefined): Promise<void> {
    await this.settle({ origin, base: await this.snapshot(this.record.root), setup });
  }

  async read(): Promise<Contents> {
    if (this.state.move) await this.finishMove(this.state.move);
    const { origin, base } = this.state;
    const [trees, whole] = await Promise.all([this.trees(), this.snapshot(this.record.root)]);
    const own = await this.lessCheckOutputs(await trees.carry(whole, { from: base, to: origin }), whole);
    const holdsAnything = own !== origin;
    const hasWork = holdsAnything && (await trees.partOf(own)) !== (await trees.partOf(origin));
    if (hasWork !== this.record.hasWork) await this.save({ hasWork });
    return { whole, own, hasWork, holdsAnything };
  }

  /** Whether no work would be lost with its files. */
  async isDisposable(): Promise<boolean> {
    if ((await this.read()).holdsAnything) return false;
    return !(await (await this.git()).hasNestedWork(this.work.environment));
  }

  /** Brings in the room's folder as it is now, merged with any work. An obstacle is a conflict that changed nothing. */
  async takeOver({ whole, own, hasWork }: Contents): Promise<TakenOver> {
    const { origin, base } = this.state;
    const trees = await this.trees();
    const [before, start, theirs] = await Promise.all([
      this.readProject(),
      trees.partOf(origin),
      trees.partOf(own),
    ]);
    const next = await trees.around(before);
    if (next === origin) return { before, after: theirs, conflicts: [] };

    const labels = { ours: FOLDER_LABEL, theirs: this.record.agent.name };
    const { tree: after, conflicts } = hasWork
      ? await trees.workspace.merge({ base: start, ours: before, theirs, labels })
      : { tree: before, conflicts: [] };
    const name = `before-conflict-${theirs.slice(0, 8)}`;
    if (conflicts.length > 0) await this.keep({ [name]: own });

    const outside = await trees.carry(await trees.graft(own, start), { from: origin, to: next });
    const nextBase = await trees.carry(next, { from: origin, to: base });
    const to = await trees.carry(await trees.graft(outside, after), { from: next, to: nextBase });
    const obstacles = await this.move({ from: whole, to, origin: next, base: nextBase, conflicts });
    if (obstacles.length > 0) return { before, after, conflicts: obstacles };
    const keptAs = conflicts.length > 0 ? `refs/band/${this.refs}/${name}` : undefined;
    return { before, after, conflicts, keptAs };
  }

  async noteLanding(landing: WorktreeState['landing']): Promise<void> {
    if (landing) await this.keep({ 'landing-before': landing.before, 'landing-after': landing.after });
    await this.save({ state: { ...this.state, landing } });
  }

  /** The room's folder now has this tree, which is the worktree's own. */
  async noteLanded(after: string): Promise<void> {
    const { origin, base, setup } = this.state;
    const trees = await this.trees();
    const next = await trees.graft(origin, after);
    await this.settle({ origin: next, base: await trees.carry(next, { from: origin, to: base }), setup });
    await this.save({ hasWork: false });
  }

  /** Whatever it holds. A project that is gone has taken git's records with it. */
  async remove(): Promise<void> {
    await this.save({ state: undefined, hasWork: false });
    await removeFiles(this.record.root);
    await this.dropFromGit();
    await new WorktreeRecords(this.work.services.database).remove(this.record.root);
  }

  async dropFromGit(): Promise<void> {
    try {
      const git = await this.git();
      await registrations.run(() => git.unregister());
      await (await this.trees()).workspace.drop([this.refs]);
    } catch (error) {
      if (!(error instanceof NoRepository)) throw error;
    }
  }

  private get refs(): string {
    return `worktrees/${basename(this.record.root)}`;
  }

  /** Or each Engineer's test log would land, and clash with the next one's. */
  private async lessCheckOutputs(own: string, whole: string): Promise<string> {
    const { origin } = this.state;
    if (own === origin) return own;
    const trees = await this.trees();
    const outputs = new CheckOutputs(this.work.services, this.record.roomId);
    const paths = await outputs.untouchedIn(trees.workspace, await trees.partOf(whole));
    const fromRoot = paths.map((path) => trees.repository.prefix + path);
    return paths.length === 0 ? own : trees.workspace.overlay(own, origin, fromRoot);
  }

  private async move(move: NonNullable<WorktreeState['move']>): Promise<Conflict[]> {
    const { from, to, origin, base, conflicts } = move;
    const { state } = this;
    await this.keep({ 'move-from': from, 'move-to': to, 'move-origin': origin, 'move-base': base });
    await this.save({ state: { ...state, move } });
    const obstacles = await this.rewrite(from, to);
    if (obstacles.length > 0) {
      await this.save({ state });
      return obstacles;
    }
    await this.arrive({ origin, base }, to, conflicts);
    return [];
  }

  /** A file that somebody has changed since the server was killed stays as it is. */
  private async finishMove({
    from,
    to,
    conflicts,
    ...footing
  }: NonNullable<WorktreeState['move']>): Promise<void> {
    const { root } = this.record;
    const present = await this.snapshot(root);
    const tree = await (await this.trees()).carry(present, { from, to });
    const [obstacle] = await this.rewrite(present, tree);
    if (obstacle)
      throw new Error(`${join(root, obstacle.path)} is in the way of a merge. Move it, then retry.`);
    await this.arrive(footing, tree, conflicts);
  }

  /** Band writes no submodule, and one that the person has moved must not hold up every other file. */
  private async rewrite(from: string, to: string): Promise<Conflict[]> {
    const writable = await (await this.trees()).withSubmodules(to, from);
    return this.work.files.workspace.at(this.record.root).apply(from, writable);
  }

  private async arrive({ origin, base }: Footing, wanted: string, conflicts: Conflict[]): Promise<void> {
    const { setup, conflict: earlier } = this.state;
    const [trees, tree] = await Promise.all([this.trees(), this.snapshot(this.record.root)]);
    const conflict = conflicts.length > 0 ? { tree, conflicts, authorHadTurn: false } : earlier;
    // What cannot be written, such as a submodule's commit, must not pass for the agent's work.
    await this.settle({ origin, base: await trees.carry(base, { from: wanted, to: tree }), setup, conflict });
  }

  private async settle(state: WorktreeState): Promise<void> {
    const [trees, git] = await Promise.all([this.trees(), this.git()]);
    const { origin, base } = state;
    const head = await trees.withSubmodules(base, origin);
    await this.keep({ origin, base, head });
    await git.anchor({ tree: head, parent: await trees.head() });
    await this.save({ state });
  }

  private async keep(trees: Record<string, string>): Promise<void> {
    const named = Object.entries(trees).map(([name, tree]) => [`${this.refs}/${name}`, tree] as const);
    await (await this.trees()).workspace.keep(Object.fromEntries(named));
  }

  /** Never half of a landing or an undo. */
  private readProject(): Promise<string> {
    const { project } = this.record;
    return folderLocks.hold(project, () => this.snapshot(project));
  }

  private async snapshot(folder: string): Promise<string> {
    const workspace = this.work.files.workspace.at(folder);
    const tree = await workspace.snapshot();
    if (tree === null)
      throw new Error(`Git cannot read ${folder}. ${(await workspace.whyOff()) ?? ''}`.trim());
    return tree;
  }
}
