/** Gathers the facts about a request's work, as the files are this moment, and puts them to the rule. */
import * as z from 'zod';
import { Conflict, Role } from '../../protocol/index.ts';
import type { CheckRun } from '../checks/checks.ts';
import type { RequestLedger } from '../store/request-ledger.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { AgentReference, Workplace } from '../work/workplace.ts';
import type { UnlandedWork } from '../worktrees/worktrees.ts';
import { judge, type Facts, type Judgement } from './rule.ts';

export const FOLDER = 'folder';

/** `keptAs` is the ref of the author's version from before the merge. */
const Clash = z.object({ conflicts: z.array(Conflict).default([]), keptAs: z.string().optional() });

/** The changes in the room's folder, or those in one worktree. */
export interface Piece extends Judgement, z.infer<typeof Clash> {
  place: Workplace;
  version: string;
  /** The one that wrote last comes first. */
  authors: [AgentReference, ...AgentReference[]];
  checks: Facts['checks'];
  /** The one that `checks` speaks of. */
  run: CheckRun | undefined;
  /** Why Band could not check or land it. */
  hindrance: string | undefined;
  isAccepted: boolean;
  /** The nested repositories that agents edited in. No version or diff holds their files. */
  nested: string[];
  /** Absent for the folder. */
  unlanded?: UnlandedWork;
}

export function keyOf({ worktreeOf }: Workplace): string {
  return worktreeOf?.id ?? FOLDER;
}

export class Pieces {
  constructor(
    private readonly work: RoomWork,
    private readonly ledger: RequestLedger,
  ) {}

  /** None for research, and when no request is open. */
  async all(): Promise<Piece[]> {
    const [folder, worktrees] = await Promise.all([this.inFolder(), this.inWorktrees()]);
    return [...(folder ? [folder] : []), ...worktrees];
  }

  async at({ worktreeOf }: Workplace): Promise<Piece | undefined> {
    return worktreeOf ? (await this.inWorktrees(worktreeOf.id))[0] : this.inFolder();
  }

  async inFolder(): Promise<Piece | undefined> {
    const { files, place } = this.work;
    const request = await this.ledger.open();
    if (!request) return undefined;
    const [last, ...earlier] = await this.folderAuthors(request);
    if (!last) return undefined;
    const [version, first, repositories] = await Promise.all([
      files.versionOf(place),
      this.firstVersion(),
      this.ledger.marks('repository'),
    ]);
    if (version === first && repositories.size === 0) return undefined;
    return {
      ...(await this.examine(place, version, [last, ...earlier], request)),
      nested: [...repositories.keys()],
    };
  }

  /** The one that wrote last comes first. A command that outlives its turn writes where no checkpoint looks. */
  async folderAuthors({ startedAt }: { startedAt: number }): Promise<AgentReference[]> {
    const [writings, background, strays, nested] = await Promise.all([
      this.work.checkpoints.writingsIn(this.work.place, startedAt),
      this.ledger.marks('background'),
      this.ledger.marks('stray'),
      this.ledger.marks('nested'),
    ]);
    const authors = [
      ...writings.toReversed().map(({ agent }) => agent),
      ...[...background, ...strays, ...nested].map(([id, name]) => ({ id, name })),
    ];
    return [...new Map(authors.map((agent) => [agent.id, agent])).values()];
  }

  /** With an id, only that agent's. */
  async inWorktrees(agentId?: string): Promise<Piece[]> {
    const { worktrees, files } = this.work;
    const request = await this.ledger.open();
    if (!request) return [];
    return Promise.all(
      (await worktrees.unlanded(agentId)).map(async (unlanded) => {
        const { place, tree, agent } = unlanded;
        return {
          ...(await this.examine(place, await files.versionOfTree(tree), [agent], request)),
          unlanded,
        };
      }),
    );
  }

  /** The folder's as the request began. Undefined outside git, and once git has lost that tree. */
  async firstVersion(): Promise<string | undefined> {
    const { files } = this.work;
    const tree = await files.baseline('request');
    return tree === null ? undefined : files.versionOfTree(tree).catch(() => undefined);
  }

  /** Band's own run, which takes an earlier result for the same files. */
  async check(place: Workplace, agent: AgentReference, stopping: AbortSignal): Promise<boolean> {
    const run = await this.work.checks.run({ place, agent, cause: 'closing', stopping });
    if ('passed' in run) return run.passed;
    await this.ledger.mark('hindrance', await this.work.files.versionOf(place), run.notRun);
    return false;
  }

  /** As a request begins, so that no agent can edit its reviewer out of the team file. */
  async pinReviewers(): Promise<void> {
    for (const { id, role, project } of this.work.parts.agents.list()) {
      if (project !== null && (role === 'architect' || role === 'consultant'))
        await this.ledger.mark('role', id, role);
    }
  }

  private async team(): Promise<Facts['team']> {
    const [agents, pinned] = await Promise.all([this.work.localAgents(), this.ledger.marks('role')]);
    return agents.map(({ id, name, role }) => ({ id, name, role: Role.parse(pinned.get(id) ?? role) }));
  }

  private async examine(
    place: Workplace,
    version: string,
    authors: Piece['authors'],
    { startedAt }: { startedAt: number },
  ): Promise<Piece> {
    const { work, ledger } = this;
    const [{ checks, run }, baseline, agents, verdicts, accepted, clashes, hindrances] = await Promise.all([
      this.checksOn(place, version, startedAt),
      work.files.baseline('request'),
      this.team(),
      ledger.verdicts(),
      ledger.marks('accepted'),
      ledger.marks('conflict'),
      ledger.marks('hindrance'),
    ]);
    const isInWorktree = place.worktreeOf !== null;
    const clash = Clash.parse(JSON.parse(clashes.get(version) ?? '{}'));
    const shared = { version, authors, checks, isAccepted: accepted.has(version) };
    const judgement = judge({
      ...shared,
      place: keyOf(place),
      isInWorktree,
      team: isInWorktree || baseline !== null ? agents : [],
      verdicts,
      hasConflict: isInWorktree && clash.conflicts.length > 0,
    });
    return { ...shared, ...judgement, ...clash, place, run, hindrance: hindrances.get(version), nested: [] };
  }

  private async checksOn(
    place: Workplace,
    version: string,
    since: number,
  ): Promise<Pick<Piece, 'checks' | 'run'>> {
    if (!(await this.work.checks.areRequired())) return { checks: 'none', run: undefined };
    const run = await this.work.checks.find(version);
    if (run) return { checks: run.passed ? 'passed' : 'failed', run };
    const earlier = await this.work.checks.latest(place, since);
    return { checks: earlier ? 'lapsed' : 'not-run', run: earlier };
  }
}
