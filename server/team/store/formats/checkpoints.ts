/** The turns that changed files. Part of format 5, and so never edited once released. */

export interface CheckpointTables {}

export const checkpointStatements: string[] = [];
