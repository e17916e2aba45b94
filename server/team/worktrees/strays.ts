/** Notices an agent with a worktree that writes in the room's folder all the same, as by a path that its lead gave it. */
import { resolve } from 'node:path';
import type { AgentEvent } from '../../harness/coding-agent.ts';
import { isInside } from '../../harness/permissions.ts';
import { RequestLedger } from '../store/request-ledger.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { AgentReference } from '../work/workplace.ts';
import { describeStray, describeWorkplace } from './wording.ts';

/** For one turn. No checkpoint holds such a write, but the folder then needs its checks and its review. */
export class Strays {
  /** By the id of the tool call. */
  private readonly edits = new Set<string>();
  private hasTold = false;

  constructor(
    private readonly work: RoomWork,
    private readonly agent: AgentReference,
    private readonly worktreeFolder: string,
  ) {}

  async observe(event: AgentEvent): Promise<void> {
    if (event.type === 'tool-result' && !event.isError && this.edits.has(event.id)) return this.tell();
    if (event.type !== 'tool-use') return;
    const isEdit = event.kind === 'edit' && event.summary.split(', ').some((path) => this.leadsThere(path));
    if (isEdit) this.edits.add(event.id);
    if (!isEdit && !(event.kind === 'command' && this.namesFolder(event.input))) return;
    const { services, roomId } = this.work;
    await new RequestLedger(services.database, roomId).mark('stray', this.agent.id, this.agent.name);
  }

  private leadsThere(given: string): boolean {
    const path = resolve(this.worktreeFolder, given);
    return isInside(path, this.work.folder) && !isInside(path, this.worktreeFolder);
  }

  /** Band's home, and so the worktree, can lie inside the folder. */
  private namesFolder(input: unknown): boolean {
    const asInJson = (path: string): string => JSON.stringify(path).slice(1, -1);
    const text = JSON.stringify(input ?? '').replaceAll(asInJson(this.worktreeFolder), '');
    return text.includes(asInJson(this.work.folder));
  }

  private async tell(): Promise<void> {
    if (this.hasTold) return;
    this.hasTold = true;
    const { work, agent, worktreeFolder } = this;
    await work.services.activity.notice(work.roomId, 'info', describeStray(agent.name));
    const note = `You edited the person's folder. ${describeWorkplace(worktreeFolder, work.folder)}`;
    await work.tell(agent.id, note, { wakes: false, topic: 'workplace' });
  }
}
