/** Describes an ACP tool call for a person following along. */
import { relative, resolve } from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { ToolKind } from '../coding-agent.ts';
import { isInside } from '../permissions.ts';
import { builtInTool } from './built-in-tools.ts';
import { patchedFiles } from './patch.ts';
import type { AcpHarness } from './profile.ts';

/** All the updates of one call, merged. The protocol has no field for a tool's name, so each driver finds `name`. */
export type AcpToolCall = Pick<ToolCallUpdate, 'title' | 'rawInput' | 'rawOutput' | 'content'> & {
  name?: string | null;
};

export interface ToolCallDescription {
  kind: ToolKind;
  name: string;
  summary: string;
  input: unknown;
}

/** What each tool puts before the name of one of Band's tools. */
export const roomPrefixes = { copilot: 'band-', omp: 'mcp__band_', opencode: 'band_' } as const;

/** A title is no stand-in for a name, since the model can write it. */
const unnamed = 'tool';

/** `roomTools` are the bare names on offer. Without them, any name with Band's prefix counts as one. */
export function describeToolCall(
  harness: AcpHarness,
  call: AcpToolCall,
  folder: string,
  roomTools?: string[],
): ToolCallDescription {
  const input = call.rawInput ?? {};
  const name = call.name ?? unnamed;
  const prefix = roomPrefixes[harness];
  const bare = name.startsWith(prefix) ? name.slice(prefix.length) : undefined;
  if (bare && (roomTools?.includes(bare) ?? true)) return { kind: 'room', name: bare, summary: bare, input };

  const tool = builtInTool(harness, name);
  const subject = tool?.subject === undefined ? undefined : textField(input, tool.subject);
  const readsWeb = harness === 'omp' && tool?.kind === 'read' && isWebAddress(subject ?? '');
  const kind = readsWeb ? 'web' : (tool?.kind ?? 'other');
  let summary = subject ?? call.name ?? call.title ?? name;
  if (kind === 'edit' || kind === 'read') {
    const paths = subject === undefined ? patchedFiles(input).map(({ path }) => path) : [subject];
    if (paths.length > 0) summary = paths.map((path) => shortPath(path, folder)).join(', ');
  }
  return { kind, name, summary: summary.trim().replace(/\s+/g, ' '), input };
}

const TextBlocks = z.array(z.object({ text: z.string().optional(), type: z.string() }));
const RawOutput = z.object({
  content: z.union([z.string(), TextBlocks]).optional(),
  output: z.string().optional(),
  error: z.string().optional(),
  message: z.string().optional(),
});

/** What the model was told. `content` comes second, since tools shorten it and add the command to it. */
export function toolOutput({ rawOutput, content }: AcpToolCall): string {
  const raw = RawOutput.safeParse(rawOutput).data;
  const shown = content?.flatMap((each) => (each.type === 'content' ? [each.content] : []));
  const output = raw?.content ?? raw?.output ?? raw?.error ?? raw?.message ?? shown ?? '';
  if (typeof output === 'string') return output;
  return output.map((block) => textField(block, 'text') ?? `[${block.type}]`).join('\n');
}

/** The first of these fields that holds text. */
export function textField(input: unknown, ...names: string[]): string | undefined {
  const values = names.map((name): unknown => Object(input)[name]);
  return values.find((value) => typeof value === 'string');
}

export function isWebAddress(path: string): boolean {
  return /^(https?:\/|www\.)/i.test(path);
}

function shortPath(path: string, folder: string): string {
  const isLocal = !path.includes('://') && !path.startsWith('~') && isInside(path, folder);
  return isLocal ? relative(folder, resolve(folder, path)) || '.' : path;
}
