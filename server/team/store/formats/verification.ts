/** Requests, and the reviews of their changes. Part of format 5, and so never edited once released. */

export interface VerificationTables {}

export const verificationStatements: string[] = [];
