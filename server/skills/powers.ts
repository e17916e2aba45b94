/** Finds what a skill can run or allow by itself, in words for the person who confirms it. */
import { createHash } from 'node:crypto';
import type { Skill } from './skill.ts';

const POWERFUL_FIELDS = new Map([
  ['allowedtools', 'use without asking'],
  ['hooks', 'run the hooks'],
  ['mcp', 'start the MCP servers'],
  ['mcpservers', 'start the MCP servers'],
]);
/** Claude Code runs both forms as it loads a skill. */
const INLINE_COMMAND = /```!([^]*?)(?:```|$)|(?<![\w$])!`([^`]+)`/g;

/** Empty for a skill that only instructs. */
export function powersOf({ fields, text, files }: Pick<Skill, 'fields' | 'text' | 'files'>): string[] {
  const granted = Object.entries(fields).flatMap(([key, value]) => {
    const power = POWERFUL_FIELDS.get(key.toLowerCase().replace(/[^a-z]/g, ''));
    return power && value ? `${power}: ${typeof value === 'string' ? value : JSON.stringify(value)}` : [];
  });
  return [
    ...granted,
    ...[...text.matchAll(INLINE_COMMAND)].map(
      ([, block, span]) => `run as it loads: ${(block ?? span)?.trim()}`,
    ),
    ...[...files].flatMap(([path, { isExecutable }]) => (isExecutable ? `bring the executable ${path}` : [])),
  ];
}

/** Covers every file, since a script or a hook can run any of them. */
export function digestOf(skills: Skill[]): string {
  const hash = createHash('sha256');
  for (const { name, text, files } of skills.toSorted((one, other) => (one.name < other.name ? -1 : 1))) {
    hash.update(JSON.stringify([name, text, files.size]));
    for (const [path, { content, isExecutable }] of files)
      hash.update(JSON.stringify([path, isExecutable, content.length])).update(content);
  }
  return hash.digest('hex');
}
