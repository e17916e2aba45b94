/** The commands about a room's work: undoing a turn, accepting the work, and its budgets. */
import { LSPErrorCodes, ResponseError } from 'vscode-languageserver';
import * as protocol from '../../protocol/index.ts';
import { printableLine } from '../../protocol/plain-text.ts';
import type { Client } from '../client.ts';
import { checkAtMost } from './command-arguments.ts';
import type { RoomCommands } from './room-commands.ts';
import type { Screen } from './screen.ts';

const BUDGET_USAGE = 'band.budget ["day"] ["2.50" in dollars, "50000 tokens" or "none"]';
const BUDGET_WORDS = /^(?<day>day\b)? ?(?:(?<none>none)|\$?(?<usd>\d*\.?\d+)|(?<tokens>\d+) ?tokens)?$/;
const MOST_CONFLICTS = 5;

export class WorkCommands {
  constructor(
    private readonly client: Client,
    private readonly screen: Screen,
    private readonly rooms: RoomCommands,
  ) {}

  async undo(words: string[]): Promise<{ roomId: string; turnId: string }> {
    checkAtMost(words, 1, 'band.undo [turn id]');
    const turnId = words[0]?.trim() ?? (await this.lastTurnId());
    const { roomId, turn, conflicts } = await this.client.call(protocol.undoTurn, { turnId });
    if (conflicts.length > 0) {
      const listed = conflicts.slice(0, MOST_CONFLICTS).map(({ path, reason }) => `${path}: ${reason}`);
      const advice = `"band undo ${turn.turnId.slice(0, 8)}" in a terminal shows every conflict with its lines.`;
      const message = `Not undone, and no file was changed. ${listed.join(' ')} ${advice}`;
      throw new ResponseError(LSPErrorCodes.RequestFailed, printableLine(message), { conflicts });
    }
    this.screen.say(`${protocol.describeTurnChanges(turn)}.`);
    return { roomId, turnId: turn.turnId };
  }

  async accept(words: string[]): Promise<{ roomId: string }> {
    checkAtMost(words, 1, 'band.accept [room id]');
    const roomId = (await this.rooms.meant(words[0])).id;
    const { title, unverified } = await this.client.call(protocol.acceptWork, { roomId });
    this.screen.say(unverified ?? `Accepted the work in "${title}" as it is.`);
    return { roomId };
  }

  /** The words may come as one argument or several, since some editors pass all that was typed as one. */
  async budget(words: string[]): Promise<protocol.Budgets> {
    const typed = words.join(' ').trim().toLowerCase().replace(/\s+/g, ' ');
    const parts = BUDGET_WORDS.exec(typed)?.groups;
    const { day, none, usd, tokens } = parts ?? {};
    const amount = protocol.Budget.safeParse({
      ...(usd && { usd: Number(usd) }),
      ...(tokens && { tokens: Number(tokens) }),
    }).data;
    if (!parts || !amount)
      throw new protocol.Refusal('invalid-input', `"${typed}" is no budget above 0. Use: ${BUDGET_USAGE}`);

    const [kind, roomId] = day
      ? (['day', undefined] as const)
      : (['room', (await this.rooms.meant()).id] as const);
    let budgets = await this.client.call(protocol.getBudgets, { roomId });
    if (none ?? usd ?? tokens) {
      // Raising the dollars must not lift a limit in tokens.
      const limit = none ? {} : { ...budgets[kind]?.limit, ...amount };
      budgets = await this.client.call(protocol.setBudgets, { roomId, [kind]: limit });
    }
    this.screen.say(
      `${day ? '' : `Room: ${describeUse(budgets.room)}. `}Today: ${describeUse(budgets.day)}.`,
    );
    return budgets;
  }

  private async lastTurnId(): Promise<string> {
    const { id: roomId, title } = await this.rooms.meant();
    const { turns } = await this.client.call(protocol.listChangedTurns, { roomId });
    const last = turns.find(({ undone }) => !undone);
    if (!last) throw new protocol.Refusal('not-found', `"${title}" has no turn whose changes can be undone.`);
    return last.turnId;
  }
}

function describeUse(use: protocol.BudgetUse | undefined): string {
  return use ? protocol.describeBudget(use) + (use.reached ? ' (reached)' : '') : 'no limit';
}
