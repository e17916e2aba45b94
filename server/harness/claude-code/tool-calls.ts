/** Describes a call to one of Claude Code's tools for a person following along. */
import { relative, resolve } from 'node:path';
import type { AgentEvent, ToolKind } from '../coding-agent.ts';
import { isInside } from '../permissions.ts';
import { roomToolPrefix } from './room-server.ts';

/** Each tool's kind, and the input field that says most about a call. */
const knownTools = new Map<string, [ToolKind, string]>([
  ['Bash', ['command', 'command']],
  ['PowerShell', ['command', 'command']],
  ['Edit', ['edit', 'file_path']],
  ['Write', ['edit', 'file_path']],
  ['NotebookEdit', ['edit', 'notebook_path']],
  ['Read', ['read', 'file_path']],
  ['Grep', ['search', 'pattern']],
  ['Glob', ['search', 'pattern']],
  ['WebSearch', ['web', 'query']],
  ['WebFetch', ['web', 'url']],
  ['Skill', ['other', 'skill']],
]);

/** For a tool that is not Band's. */
export function kindOfTool(name: string): ToolKind {
  return knownTools.get(name)?.[0] ?? 'other';
}

export function toolUseEvent(call: { id: string; name: string; input: unknown }, folder: string): AgentEvent {
  const { id, input } = call;
  if (call.name.startsWith(roomToolPrefix)) {
    const name = call.name.slice(roomToolPrefix.length);
    return { type: 'tool-use', id, kind: 'room', name, summary: name, input };
  }
  const [kind, field] = knownTools.get(call.name) ?? ['other', ''];
  const subject: unknown = Object(input)[field];
  let summary = typeof subject === 'string' ? subject : call.name;
  if (typeof subject === 'string' && (kind === 'edit' || kind === 'read') && isInside(subject, folder)) {
    summary = relative(folder, resolve(folder, subject));
  }
  return { type: 'tool-use', id, kind, name: call.name, summary: summary.trim().replace(/\s+/g, ' '), input };
}

export function toolOutput(content: string | { type: string; text?: string }[] | undefined): string {
  if (typeof content === 'string') return content;
  return (content ?? []).map((block) => block.text ?? `[${block.type}]`).join('\n');
}
