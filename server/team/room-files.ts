/** A room's folder, and how it has changed since the person's request began. */
import { dirname, join, relative, sep } from 'node:path';
import type { Environment } from '../harness/coding-agent.ts';
import { errorMessage } from '../protocol/index.ts';
import { DECISIONS_FILE } from '../roles/memory/memory.ts';
import { INBOX } from '../roles/squad/state.ts';
import { findTeamFile } from '../roles/team-file/read.ts';
import { Workspace } from '../workspace/workspace.ts';
import { CheckOutputs } from './checks/check-outputs.ts';
import type { TeamDatabase } from './store/database.ts';
import type { RoomRecords } from './store/room-records.ts';
import type { Workplace } from './work/workplace.ts';

export class RoomFiles {
  readonly workspace: Workspace;
  /** When the first request began that this server opened here. */
  firstRequestAt: number | undefined;

  constructor(
    private readonly roomId: string,
    readonly folder: string,
    private readonly parts: {
      database: TeamDatabase;
      records: RoomRecords;
      paths: { home: string; snapshots: string };
      environment: () => Environment;
      log: (line: string) => void;
    },
  ) {
    const objectsFolder = join(parts.paths.snapshots, roomId);
    this.workspace = new Workspace({
      folder,
      objectsFolder,
      environment: parts.environment,
      excluded: [parts.paths.home],
    });
  }

  /** Notes how the files stand, unless a request is under way. */
  async openRequest(): Promise<void> {
    if ((await this.parts.records.find(this.roomId))?.requestOpen) return;
    this.firstRequestAt ??= Date.now();
    await this.parts.records.openRequest(this.roomId, await this.snapshot());
  }

  /** With the files as they stood when it first began. */
  async reopenRequest(): Promise<void> {
    await this.parts.records.openRequest(this.roomId, await this.baseline('request'));
  }

  closeRequest(): Promise<void> {
    return this.parts.records.closeRequest(this.roomId);
  }

  async baseline(since: 'request' | 'room'): Promise<string | null> {
    const record = await this.parts.records.find(this.roomId);
    return (since === 'room' ? record?.firstTree : record?.requestTree) ?? null;
  }

  /**
   * Stands for a place's files as they are now, for checks and reviews to be tied to. In git it is the id of their tree,
   * less what `remember` and the checks write. Elsewhere it changes with each tool call that may have written.
   */
  async versionOf(place: Workplace): Promise<string> {
    const tree = await this.snapshot(place.workspace);
    return tree === null ? this.parts.records.lastChanceToWrite(this.roomId) : this.versionOfTree(tree);
  }

  /** The version of a snapshot, taken in any of the room's places. */
  async versionOfTree(tree: string): Promise<string> {
    const paths = await this.memoryPaths();
    const own = await new CheckOutputs(this.parts, this.roomId).leaveOut(this.workspace, tree);
    return paths.length === 0 ? own : this.workspace.without(own, paths);
  }

  /** Where `remember` writes, as far as that is inside the folder. A team file that is broken names no Squad. */
  async memoryPaths(): Promise<string[]> {
    const team = await findTeamFile(this.folder).catch(() => ({ project: this.folder, squad: undefined }));
    if (!team) return [];
    return [dirname(DECISIONS_FILE), ...(team.squad === undefined ? [] : [join(team.squad, INBOX)])]
      .map((path) => relative(this.folder, join(team.project, path)).split(sep))
      .filter(([first]) => first !== '..')
      .map((names) => names.join('/'));
  }

  /** A repository that git cannot read costs the room its diffs, and not its turns. */
  snapshot(workspace = this.workspace): Promise<string | null> {
    return workspace.snapshot().catch((error: unknown) => {
      this.parts.log(`No snapshot of ${this.folder}: ${errorMessage(error)}`);
      return null;
    });
  }
}
