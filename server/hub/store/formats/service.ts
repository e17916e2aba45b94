/** Format 3: what a hub needs once it has many people and several replicas. */
export interface ServiceTables {}

export const serviceFormat: string[] = [];
