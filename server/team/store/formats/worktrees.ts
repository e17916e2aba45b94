/** The agents' worktrees. Part of format 5, and so never edited once released. */

export interface WorktreeTables {}

export const worktreeStatements: string[] = [];
