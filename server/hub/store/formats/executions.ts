/** Format 4: each agent's execution in a room, and a room's board. */
export interface ExecutionTables {}

export const executionsFormat: string[] = [];
