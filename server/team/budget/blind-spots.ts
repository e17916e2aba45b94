/** Tells the person, once for each room and model, of spending that a budget cannot count. */
import type { TurnUsage } from '../../harness/coding-agent.ts';
import { harnessTitles, oneLine, type Agent, type Budget, type Harness } from '../../protocol/index.ts';
import { modelKey } from '../cost/price-table.ts';
import type { RoomWork } from '../work/room-work.ts';
import { hasLimit } from './limits.ts';

const MODEL_CHARACTERS = 100;

/** When each tool gives a figure in dollars of its own. */
const ownPrices: Record<Harness, 'never' | 'after-the-turn' | 'if-it-has-one'> = {
  'claude-code': 'after-the-turn',
  codex: 'never',
  copilot: 'never',
  omp: 'if-it-has-one',
  opencode: 'if-it-has-one',
};

export class BlindSpots {
  constructor(
    private readonly work: RoomWork,
    private readonly agent: Agent,
  ) {}

  /** `model` is undefined where the tool names it only in its first answer. */
  async beforeRequests(model: string | undefined): Promise<void> {
    const { name, harness } = this.agent;
    if (model !== undefined) return this.warnIfUnpriced(model);
    if (ownPrices[harness] !== 'never' || !(await this.hasDollarLimit())) return;
    await this.warnOnce(
      `unnamed ${harness}`,
      `${harnessTitles[harness]} names ${name}'s model only after a request, so Band cannot tell yet whether ` +
        `the dollar budget can count it. Give ${name} a model${await this.orTokens()}.`,
    );
  }

  async afterRequest({ model, costUsd }: TurnUsage): Promise<void> {
    if (model !== undefined && costUsd === null) await this.warnIfUnpriced(model);
  }

  /** For a turn that completed, and so had an answer from its model. */
  async afterTurn(usage: TurnUsage): Promise<void> {
    if (usage.inputTokens + usage.outputTokens > 0) return this.afterRequest(usage);
    if (usage.costUsd !== null || !(await this.limits()).some(hasLimit)) return;
    const { name, harness } = this.agent;
    await this.warnOnce(
      `uncounted ${modelKey(usage.model ?? harness)}`,
      `${harnessTitles[harness]} reported no usage for ${name}'s turn, so no budget can count what ${name} spends. ` +
        'Give it a model whose provider reports tokens, or set a limit with the provider.',
    );
  }

  private async warnIfUnpriced(model: string): Promise<void> {
    if (!(await this.hasDollarLimit())) return;
    const table = await this.work.services.costs.prices.table();
    if (table.find(model)) return;
    const { name, harness } = this.agent;
    const effect = {
      never: 'cannot count what it spends',
      'after-the-turn': `counts it only as each turn ends, at ${harnessTitles[harness]}'s own figure`,
      'if-it-has-one': `counts it only if ${harnessTitles[harness]} has a price of its own`,
    }[ownPrices[harness]];
    const fix = table.problem ?? `Add one with \`band prices set\`${await this.orTokens()}.`;
    await this.warnOnce(
      `unpriced ${modelKey(model)}`,
      `Band has no price for ${name}'s model, ${oneLine(model, MODEL_CHARACTERS)}, so the dollar budget ${effect}. ${fix}`,
    );
  }

  private async orTokens(): Promise<string> {
    const hasOne = (await this.limits()).some(({ tokens }) => tokens !== undefined);
    return hasOne ? '' : ', or set a budget in tokens with `band budget`';
  }

  private async hasDollarLimit(): Promise<boolean> {
    return (await this.limits()).some(({ usd }) => usd !== undefined);
  }

  private async limits(): Promise<Budget[]> {
    const { room, day } = await this.work.budget.limits();
    return [room, day];
  }

  private async warnOnce(subject: string, text: string): Promise<void> {
    const isNew = await this.work.services.database
      .insertInto('budget_warnings')
      .values({ room_id: this.work.roomId, subject })
      .onConflict((conflict) => conflict.doNothing())
      .returning('subject')
      .executeTakeFirst();
    if (isNew) await this.work.callPerson(text);
  }
}
