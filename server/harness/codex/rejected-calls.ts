/** Finds the commands and patches that Codex rejects at once. They get no item, and show only in its raw events. */
import * as z from 'zod';
import { parseJson } from '../../storage/json.ts';
import type { RawItem } from './messages.ts';
import type { ToolUse } from './tool-items.ts';

type RawCall = Extract<RawItem, { name: string }>;

/** In code mode the model calls this tool with JavaScript, which calls the others. */
const scriptTool = 'exec';
const commandLiteral = /\bcmd["']?\s*:\s*(?:("(?:[^"\\]|\\.)*")|'([^'\\]*)'|`([^`\\]*)`)/g;
const patchedFile = /\*\*\* (?:Add|Update|Delete) File: (.+?)(?:\\n|$)/gm;
const CommandResult = z.object({ output: z.string() });

export class RejectedCalls {
  /** The calls that have neither an item nor an answer yet. */
  private readonly unreported = new Map<string, RawCall>();

  /** An item does not say which script made it, so it counts for all that are open: none is ever shown twice. */
  reported(itemId: string): void {
    for (const [id, { name }] of this.unreported)
      if (id === itemId || name === scriptTool) this.unreported.delete(id);
  }

  /** Returns a call when its answer comes and no item came before it. */
  follow(item: RawItem): { use: ToolUse; output: string } | undefined {
    if ('name' in item) {
      if (!item.namespace || item.namespace === 'functions') this.unreported.set(item.call_id, item);
      return undefined;
    }
    const call = this.unreported.get(item.call_id);
    this.unreported.delete(item.call_id);
    const use = call && useOf(call);
    const texts =
      typeof item.output === 'string' ? [item.output] : item.output.flatMap(({ text }) => text ?? []);
    // Its item may yet come.
    if (!use || texts[0]?.startsWith('Script running')) return undefined;
    return { use, output: texts.map(withoutWrapping).filter(Boolean).join('\n') };
  }
}

function useOf(call: RawCall): ToolUse | undefined {
  const source = call.type === 'function_call' ? call.arguments : call.input;
  const calls = (tool: string): boolean =>
    call.name === tool || (call.name === scriptTool && source.includes(`tools.${tool}(`));
  if (calls('exec_command')) {
    const literals = [...source.matchAll(commandLiteral)].map(([, double, single, template]) =>
      double === undefined ? (single ?? template) : (z.string().safeParse(parseJson(double)).data ?? double),
    );
    const command = literals.join('; ') || source;
    return { kind: 'command', name: 'exec_command', summary: command, input: { command } };
  }
  if (!calls('apply_patch')) return undefined;
  const files = [...source.matchAll(patchedFile)].map(([, file]) => file);
  return {
    kind: 'edit',
    name: 'apply_patch',
    summary: files.join(', ') || 'apply_patch',
    input: { patch: source },
  };
}

/** Codex puts timings above the output, and a script usually prints its command's result as JSON. */
function withoutWrapping(text: string): string {
  return (
    CommandResult.safeParse(parseJson(text)).data?.output ??
    text.replace(/^(?:Chunk ID|Script )[^]*?\nOutput:\n/, '')
  );
}
