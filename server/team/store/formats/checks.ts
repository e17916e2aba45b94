/** A room's own checks, and the results of their runs. Part of format 5, and so never edited once released. */

export interface CheckTables {}

export const checkStatements: string[] = [];
