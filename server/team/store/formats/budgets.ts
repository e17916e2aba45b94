/** The rooms' budgets. Part of format 5, and so never edited once released. */

export interface BudgetTables {}

export const budgetStatements: string[] = [];
