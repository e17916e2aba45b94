/** The rooms' budgets. Part of format 5, and so never edited once released. */
import { ROOM } from './room-column.ts';

export interface BudgetTables {
  /** A room with no row follows the settings. One with neither figure has no limit. */
  budgets: { room_id: string; usd: number | null; tokens: number | null };
  /** What the person has been told that a room's budget cannot count. */
  budget_warnings: { room_id: string; subject: string };
}

export const budgetStatements: string[] = [
  `create table budgets (${ROOM}, usd real, tokens integer, primary key (room_id))`,
  `create table budget_warnings (${ROOM}, subject text not null, primary key (room_id, subject))`,
];
