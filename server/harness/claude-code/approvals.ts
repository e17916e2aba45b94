/** Puts Claude Code's permission requests into Band's words, and the answers back into its own. */
import { join, resolve } from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import type { CanUseTool } from '@anthropic-ai/claude-agent-sdk';
import * as z from 'zod';
import type { ApprovalRequest, FileChange, QuestionAnswers } from '../../protocol/approval-request.ts';
import type { CodingAgentOptions } from '../coding-agent.ts';
import { isInside } from '../permissions.ts';
import { changeOfEdit, changeOfNotebookEdit, changeOfWrite } from './file-change.ts';
import { configFolderOf, homeOf } from './folders.ts';
import { roomToolPrefix } from './room-server.ts';

const text = z.string();
const Command = z.object({ command: text, description: text.optional() });
const Edit = z.object({
  file_path: text,
  old_string: text,
  new_string: text,
  replace_all: z.boolean().optional(),
});
const Write = z.object({ file_path: text, content: text });
const NotebookEdit = z.object({
  notebook_path: text,
  new_source: text,
  cell_id: text.optional(),
  edit_mode: text.optional(),
});
const Questions = z.object({
  questions: z.array(
    z.object({
      question: text,
      options: z.array(z.object({ label: text, description: text.optional() })).default([]),
      multiSelect: z.boolean().default(false),
    }),
  ),
});

/** Answers once and never returns rules, which Claude Code would write into the project's settings. */
export function answerPermissions(agent: CodingAgentOptions, turnEnd: () => AbortSignal): CanUseTool {
  return async (tool, input, { signal, blockedPath }) => {
    if (tool.startsWith(roomToolPrefix)) return { behavior: 'allow', updatedInput: input };
    const waiting = AbortSignal.any([signal, turnEnd()]);
    // The request overtakes the message that announces the call; let the `tool-use` event out first.
    await nextTick();
    const request = (await knownRequest(tool, input, agent, blockedPath).catch(() => undefined)) ?? {
      kind: 'other',
      isModelTool: true,
      tool,
      detail: JSON.stringify(input, null, 2),
    };
    if (waiting.aborted) return { behavior: 'deny', message: 'The turn has ended.' };
    if (isOwnBusiness(request, agent)) return { behavior: 'allow', updatedInput: input };

    const decision = await agent.approve(request, waiting);
    if (!decision.allow) return { behavior: 'deny', message: decision.reason || 'The person denied this.' };
    const answers = request.kind === 'question' && { answers: answersByText(request, decision.answers) };
    return { behavior: 'allow', updatedInput: { ...input, ...answers } };
  };
}

/** Rejects when a known tool's input has a shape that Band does not know. */
async function knownRequest(
  tool: string,
  input: Record<string, unknown>,
  agent: CodingAgentOptions,
  blockedPath: string | undefined,
): Promise<ApprovalRequest | undefined> {
  const absolute = (path: string): string =>
    resolve(
      agent.folder,
      path.trim().replace(/^~(?=$|[\\/])/, () => homeOf(agent)),
    );
  const edit = (change: FileChange): ApprovalRequest => ({ kind: 'edit', changes: [change] });
  switch (tool) {
    case 'Bash':
    case 'PowerShell': {
      const { command, description } = Command.parse(input);
      return { kind: 'command', command, ...(description && { reason: description }) };
    }
    case 'Edit': {
      const call = Edit.parse(input);
      return edit(await changeOfEdit(absolute(call.file_path), call));
    }
    case 'Write': {
      const call = Write.parse(input);
      return edit(await changeOfWrite(absolute(call.file_path), call.content));
    }
    case 'NotebookEdit': {
      const call = NotebookEdit.parse(input);
      return edit(await changeOfNotebookEdit(absolute(call.notebook_path), call));
    }
    case 'Read':
      return { kind: 'read', path: absolute(text.parse(input.file_path)) };
    case 'Grep':
      return { kind: 'read', path: absolute(text.parse(blockedPath ?? input.path ?? '.')) };
    case 'Glob': {
      // A pattern can lead out of the folder that it starts in.
      const start = absolute(text.parse(input.path ?? '.'));
      const pattern = text.parse(input.pattern);
      return { kind: 'read', path: pattern.startsWith('~') ? absolute(pattern) : resolve(start, pattern) };
    }
    case 'WebSearch':
      return { kind: 'web', action: 'search', target: text.parse(input.query) };
    case 'WebFetch':
      return { kind: 'web', action: 'fetch', target: text.parse(input.url) };
    case 'ExitPlanMode':
      return { kind: 'plan', plan: text.parse(input.plan ?? '') };
    case 'AskUserQuestion':
      return {
        kind: 'question',
        questions: Questions.parse(input).questions.map(({ question, options, multiSelect }, index) => ({
          id: String(index + 1),
          text: question,
          options,
          multiple: multiSelect,
        })),
      };
    default:
      return undefined;
  }
}

/** Reading the agent's own skills, and drafting a plan where Claude Code keeps them. The plan itself asks. */
function isOwnBusiness(request: ApprovalRequest, agent: CodingAgentOptions): boolean {
  if (request.kind === 'read')
    return agent.skillsRoot !== undefined && isInside(request.path, agent.skillsRoot);
  if (request.kind !== 'edit' || agent.permission === 'read-only') return false;
  const plans = join(configFolderOf(agent), 'plans');
  return request.changes.every(({ path }) => path.endsWith('.md') && isInside(path, plans));
}

function answersByText(
  { questions }: Extract<ApprovalRequest, { kind: 'question' }>,
  answers: QuestionAnswers = {},
): Record<string, string> {
  return Object.fromEntries(
    questions.flatMap(({ id, text }) => (answers[id]?.length ? [[text, answers[id].join(', ')]] : [])),
  );
}
