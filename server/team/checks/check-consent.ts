/** Asks the person before a room's checks first run, since they run code that agents can change. */
import { join } from 'node:path';
import type { Agent, ApprovalEnding } from '../../protocol/index.ts';
import { memberKey } from '../../roles/team-file/member-key.ts';
import { MemberRecords } from '../project/member-records.ts';
import { unconfirmedIn } from '../project/raised-permissions.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { AgentReference } from '../work/workplace.ts';
import { keyOf, type CheckPlan, type CheckRecords } from './check-records.ts';
import type { CheckRequest } from './checks.ts';

interface Question {
  ending: Promise<ApprovalEnding>;
  withdrawing: AbortController;
  waiting: number;
}

export class CheckConsent {
  private readonly questions = new Map<string, Question>();
  /** What `--approve all` allowed. That never passes to another host. */
  private byPolicy: { host: object | undefined; key: string } | undefined;

  constructor(
    private readonly work: RoomWork,
    private readonly records: CheckRecords,
  ) {}

  /** Says why the checks may not run, if so. Ends early when the request's `stopping` aborts. */
  async findObjection(plan: CheckPlan, request: CheckRequest): Promise<string | undefined> {
    if ((await this.needsNoQuestion(plan, request)) || (await this.wasAllowed(plan))) return undefined;
    if (request.stopping.aborted) return 'They were stopped.';
    const ending = await this.join(plan, request);
    if (ending.type === 'withdrawn') return `The approval for the checks was withdrawn. ${ending.reason}`;
    const { answer, by } = ending;
    if (answer.decision === 'allow') return undefined;
    if (by === 'policy')
      return 'The checks need an approval, and nobody was there to give it. Use --approve ask or --approve all.';
    return `The person did not allow the checks to run.${answer.reason ? ` Their reason: ${answer.reason}` : ''}`;
  }

  private async wasAllowed(plan: CheckPlan): Promise<boolean> {
    const { byPolicy } = this;
    if (byPolicy?.key === keyOf(plan) && byPolicy.host === this.work.parts.hosted()?.host) return true;
    return (await this.records.read('allowed')) === keyOf(plan);
  }

  private async needsNoQuestion({ source }: CheckPlan, { cause, agent }: CheckRequest): Promise<boolean> {
    if (cause === 'closing' && source === 'room') return true;
    const agents =
      cause === 'agent'
        ? [this.work.parts.agents.find(agent.id) ?? []].flat()
        : (await this.work.localAgents()).filter(({ permission }) => permission !== 'read-only');
    const areFull = await Promise.all(agents.map((each) => this.isFull(each)));
    return agents.length > 0 && areFull.every(Boolean);
  }

  /** A team file cannot spare its own checks the question by giving a member a permission that nobody confirmed. */
  private async isFull({ name, permission, project }: Agent): Promise<boolean> {
    if (permission !== 'full' || project === null) return permission === 'full';
    const { folder, services } = this.work;
    const key = memberKey(name);
    if ((await new MemberRecords(services.database, project).all()).get(key)?.choices.permission) return true;
    const { findTeamFile } = await import('../../roles/team-file/read.ts');
    const team = await findTeamFile(folder).catch(() => undefined);
    const member = team?.members.find((each) => memberKey(each.name) === key);
    if (team?.project !== project || member?.permission !== 'full') return false;
    return !(await unconfirmedIn(folder, team, services.confirmations)).includes(member);
  }

  /** One question serves all who wait, and is withdrawn when the last of them stops. */
  private join(plan: CheckPlan, { agent, stopping }: CheckRequest): Promise<ApprovalEnding> {
    const open = this.questions.get(keyOf(plan));
    const question = open && !open.withdrawing.signal.aborted ? open : this.open(plan, agent);
    question.waiting++;
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        if (--question.waiting === 0) question.withdrawing.abort(stopping.reason);
        else resolve({ type: 'withdrawn', reason: String(stopping.reason) });
      };
      stopping.addEventListener('abort', leave);
      void question.ending.then(resolve, reject).then(() => stopping.removeEventListener('abort', leave));
    });
  }

  private open(plan: CheckPlan, agent: AgentReference): Question {
    const key = keyOf(plan);
    const withdrawing = new AbortController();
    const ending = this.ask(plan, agent, withdrawing.signal).finally(() => {
      if (this.questions.get(key) === question) this.questions.delete(key);
    });
    const question: Question = { ending, withdrawing, waiting: 0 };
    this.questions.set(key, question);
    return question;
  }

  private async ask(
    plan: CheckPlan,
    { id, name }: AgentReference,
    signal: AbortSignal,
  ): Promise<ApprovalEnding> {
    const { roomId, folder, services, parts } = this.work;
    const whose = plan.source === 'room' ? "this room's checks" : "the team file's checks";
    const ending = await services.approvals.ask(
      { roomId, folder, agent: { id, name }, granted: new Set() },
      {
        kind: 'command',
        command: plan.commands.join(' && '),
        directory: join(folder, plan.directory),
        reason: `These are ${whose}. Once allowed, Band runs them in this room whenever files have changed.`,
      },
      signal,
    );
    if (ending.type === 'withdrawn' || ending.answer.decision !== 'allow') return ending;
    // A folder's rule is looked up each time, so that revoking it counts.
    if (ending.by === 'person') await this.records.write('allowed', keyOf(plan));
    else if (ending.by === 'policy') this.byPolicy = { host: parts.hosted()?.host, key: keyOf(plan) };
    return ending;
  }
}
