/** For each request that Codex can make of the person: the card to show, and the reply that Codex expects. */
import type { ApprovalRequest } from '../../protocol/approval-request.ts';
import type { ApprovalDecision } from '../coding-agent.ts';
import { fileChangeOf } from './file-changes.ts';
import {
  CommandApproval,
  PatchApproval,
  PermissionsApproval,
  QuestionsAsked,
  ToolCallApproval,
  type AsyncQuestion,
  type PatchChange,
} from './messages.ts';
import { unwrapShell } from './shell-command.ts';

export interface ApprovalForm {
  request: ApprovalRequest;
  reply(decision: ApprovalDecision): object;
}

export interface FormContext {
  folder: string;
  /** A request for a patch holds no diff; that came earlier, with the item. */
  changesOf(itemId: string): PatchChange[] | undefined;
}

/** A request that is unknown, or cannot be read, gets a card of kind `other`. */
export function formFor(method: string, params: unknown, context: FormContext): ApprovalForm {
  const request = knownRequest(method, params, context) ?? {
    kind: 'other',
    tool: method,
    detail: JSON.stringify(params ?? {}, null, 2),
  };
  return { request, reply: (decision) => replyTo(method, params, decision) };
}

/** The form for questions that the model asks without waiting. The reply is a message to it. */
export function asyncQuestionForm(asked: AsyncQuestion[]): {
  request: ApprovalRequest;
  reply(decision: ApprovalDecision): string;
} {
  const questions = asked.map(({ title, options }, index) => ({
    id: String(index + 1),
    text: title,
    options: (options ?? []).map((label) => ({ label })),
    multiple: false,
  }));
  const answerTo = (id: string, decision: ApprovalDecision): string =>
    decision.allow
      ? `Answer: ${decision.answers?.[id]?.join(', ') || '(none)'}`
      : `Not answered: ${decision.reason}`;
  return {
    request: { kind: 'question', questions },
    reply: (decision) =>
      questions.map(({ id, text }) => `You asked: ${text}\n${answerTo(id, decision)}`).join('\n\n'),
  };
}

function knownRequest(method: string, params: unknown, context: FormContext): ApprovalRequest | undefined {
  switch (method) {
    case 'item/commandExecution/requestApproval': {
      const asked = CommandApproval.safeParse(params).data;
      if (!asked) return undefined;
      return {
        kind: 'command',
        command: unwrapShell(asked.command),
        ...(asked.cwd && { directory: asked.cwd }),
        ...(asked.reason && { reason: asked.reason }),
      };
    }
    case 'item/fileChange/requestApproval': {
      const asked = PatchApproval.safeParse(params).data;
      const changes =
        asked && context.changesOf(asked.itemId)?.map((change) => fileChangeOf(change, context.folder));
      return changes && { kind: 'edit', changes, ...(asked.reason && { reason: asked.reason }) };
    }
    case 'item/tool/requestUserInput': {
      const questions = QuestionsAsked.safeParse(params).data?.questions.map(({ id, question, options }) => ({
        id,
        text: question,
        options: (options ?? []).map(({ label, description }) => ({
          label,
          ...(description && { description }),
        })),
        multiple: false,
      }));
      return questions && { kind: 'question', questions };
    }
    case 'mcpServer/elicitation/request': {
      const asked = ToolCallApproval.safeParse(params).data;
      const tool = /run tool "(.+)"\?$/.exec(asked?.message ?? '')?.[1];
      if (!asked || !tool) return undefined;
      const { serverName, _meta: details } = asked;
      const detail = JSON.stringify(details.tool_params ?? {}, null, 2);
      return { kind: 'other', isModelTool: true, tool: `mcp__${serverName}__${tool}`, detail };
    }
    default:
      return undefined;
  }
}

/** Never `acceptForSession`: Band keeps standing permissions itself, where they can be listed and revoked. */
function replyTo(method: string, params: unknown, decision: ApprovalDecision): object {
  switch (method) {
    case 'item/tool/requestUserInput': {
      const given = Object.entries((decision.allow && decision.answers) || {});
      return { answers: Object.fromEntries(given.map(([id, answers]) => [id, { answers }])) };
    }
    case 'mcpServer/elicitation/request':
      return decision.allow ? { action: 'accept', content: {} } : { action: 'decline', content: null };
    case 'item/permissions/requestApproval': {
      const wanted = PermissionsApproval.safeParse(params).data?.permissions;
      return { permissions: (decision.allow && wanted) || {}, scope: 'turn' };
    }
    default:
      return { decision: decision.allow ? 'accept' : 'decline' };
  }
}
