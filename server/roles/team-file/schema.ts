/** The team file's JSON schema, for editors. */
import * as z from 'zod';
import { TeamFile } from './shape.ts';

export const SCHEMA_NAME = 'team.schema.json';

/** It allows unknown keys, as Band does, so that a copy in a project does not fault a later Band's file. */
export function teamSchemaText(): string {
  const schema = z.toJSONSchema(TeamFile, { target: 'draft-7', io: 'input' });
  return `${JSON.stringify({ title: 'Band team', ...schema }, null, 2)}\n`;
}
