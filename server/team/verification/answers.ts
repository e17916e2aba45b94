/** Answers a tool call whose work can take longer than a coding tool will wait. */
import { randomUUID } from 'node:crypto';
import { errorMessage } from '../../protocol/index.ts';
import type { RequestLedger } from '../store/request-ledger.ts';
import type { Job } from '../work/jobs.ts';
import type { RoomWork } from '../work/room-work.ts';

/** An agent's own runs are its way of working, so it gets more of them than Band sends work back. */
const FAILURES_PER_RETURN = 4;

export class Answers {
  constructor(
    private readonly work: RoomWork,
    private readonly ledger: RequestLedger,
  ) {}

  /** What the job says or throws if it ends in time. If not, that wakes the agent later. */
  nowOrLater(agentId: string, tool: string, job: Job<string>): Promise<string> {
    return this.withinTime(
      job,
      'The checks are not over yet. End your turn now with no_reply: their result will wake you.',
      (text) => this.wake(agentId, tool, text),
    );
  }

  /** What the job says or throws if it ends in time, and else `meanwhile`. The job goes on either way. */
  async withinTime(
    job: Job<string>,
    meanwhile: string,
    tellLate?: (text: string) => Promise<void>,
  ): Promise<string> {
    const { jobs, services } = this.work;
    const { answerSeconds } = (await services.settings.read()).checks;
    return new Promise((resolve, reject) => {
      let isLate = false;
      const timer = setTimeout(() => {
        isLate = true;
        resolve(meanwhile);
      }, answerSeconds * 1000);
      // The late note is stored inside the job, so that the room does not come to rest before it.
      jobs.start(async (stopping) => {
        const answer = job(stopping);
        const text = await answer.catch(errorMessage);
        clearTimeout(timer);
        if (!isLate) answer.then(resolve, reject);
        else if (!stopping.aborted) await tellLate?.(text);
      });
    });
  }

  private async wake(agentId: string, tool: string, text: string): Promise<void> {
    const wakes = await this.mayWake(agentId);
    await this.work.tell(agentId, `The answer to your call of ${tool}:\n${text}`, { wakes });
  }

  /** An agent is at last left to sleep if it only checks the same files again, or never gets them to pass. */
  private async mayWake(agentId: string): Promise<boolean> {
    const { work, ledger } = this;
    const [version, waiting, settings] = await Promise.all([
      work.worktrees.placeOf(agentId).then((place) => work.files.versionOf(place)),
      ledger.marks('waiting'),
      work.services.settings.read(),
    ]);
    const claim = (topic: string, most: number): Promise<boolean> =>
      ledger.claimReturn(`answer:${agentId}:${topic}`, randomUUID(), most);
    const mostForVersion = settings.checks.returns * (await work.localAgents()).length;
    if (waiting.has(agentId) || !(await claim(version, mostForVersion))) return false;
    const hasPassed = (await work.checks.find(version))?.passed === true;
    return hasPassed || claim('failure', settings.checks.returns * FAILURES_PER_RETURN);
  }
}
