/** The code actions: asking the team about a selection or a diagnostic, and answering each waiting approval. */
import { realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { CodeAction, Command } from 'vscode-languageserver';
import { excerptMarkdown } from '../../protocol/excerpt.ts';
import { limits, oneLine, type Approval, type CheckedParamsOf } from '../../protocol/index.ts';
import { printableLine } from '../../protocol/plain-text.ts';
import { shownPath } from '../../team/approvals/presentation.ts';
import { choicesFor } from './approval-prompts.ts';
import { approvalLine } from './approval-text.ts';
import { ACTION_KINDS, type CommandName } from './capabilities.ts';
import { lineAt, offsetsOf, pathOf, type TextDocument } from './documents.ts';
import { NEW_ROOM } from './room-commands.ts';
import type { codeAction, Diagnostic, Range } from './standard-messages.ts';

const MOST_DIAGNOSTICS = 10;
const TITLE_CHARACTERS = 60;
const SEVERITIES = ['error', 'error', 'warning', 'information', 'hint'];
/** Leaves room in the message for the question and a diagnostic. */
const MOST_CODE_CHARACTERS = limits.messageCharacters / 2;
const ABOUT_SELECTION = 'Explain this code, and tell me what you would change in it. Change nothing yet.';
const ABOUT_PROBLEM = 'Find the cause of this problem, and fix it.';

export interface ActionSources {
  document: TextDocument | undefined;
  folder: string;
  approvals: Approval[];
  /** Whether `band.ask` would follow up in a room. */
  hasCurrentRoom: boolean;
  takesLiterals: boolean;
}

export async function codeActionsFor(
  { textDocument, range, context }: CheckedParamsOf<typeof codeAction>,
  { document, folder, approvals, hasCurrentRoom, takesLiterals }: ActionSources,
): Promise<(CodeAction | Command)[]> {
  const only = context?.only ?? [];
  const isWanted = (kind: string): boolean =>
    only.length === 0 || only.some((wanted) => wanted === '' || `${kind}.`.startsWith(`${wanted}.`));
  const offer = (kind: string, commands: Command[]): (CodeAction | Command)[] =>
    takesLiterals ? commands.map((command) => ({ title: command.title, kind, command })) : commands;

  const answers = isWanted(ACTION_KINDS.approval) ? approvals.flatMap((one) => answersTo(one, folder)) : [];
  const tasks =
    document && isWanted(ACTION_KINDS.ask)
      ? tasksAbout(document, await nameOf(textDocument.uri, folder), range, context?.diagnostics ?? [])
      : [];
  const asks = tasks.flatMap(({ subject, text }) => [
    command(`Ask the team about ${subject}`, 'band.ask', text),
    ...(hasCurrentRoom ? [command(`Ask in a new room about ${subject}`, 'band.ask', text, NEW_ROOM)] : []),
  ]);
  return [...offer(ACTION_KINDS.approval, answers), ...offer(ACTION_KINDS.ask, asks)];
}

function command(title: string, name: CommandName, ...words: string[]): Command {
  return { title: `Band: ${title}`, command: name, arguments: words };
}

function answersTo(approval: Approval, folder: string): Command[] {
  const { id, roomId, request } = approval;
  const { text, fitsAnywhere } = approvalLine(approval, folder);
  const [question, ...moreQuestions] = request.kind === 'question' ? request.questions : [];
  const options = question && moreQuestions.length === 0 ? question.options : [];
  // The warning goes before the part that a menu may cut off.
  const warning = fitsAnywhere ? '' : ' (read it first)';
  return [
    ...(fitsAnywhere ? [] : [command(`Read it all · ${text}`, 'band.openRoom', roomId)]),
    ...options.map(({ label }) =>
      command(`Answer "${printableLine(label)}" · ${text}`, 'band.approve', id, label),
    ),
    ...choicesFor(approval).map(({ title, answer }) =>
      answer.decision === 'allow'
        ? command(`${title}${warning} · ${text}`, 'band.approve', id, answer.scope)
        : command(`${title} · ${text}`, 'band.deny', id),
    ),
  ];
}

function tasksAbout(
  document: TextDocument,
  path: string,
  selection: Range,
  diagnostics: Diagnostic[],
): { subject: string; text: string }[] {
  const problems = diagnostics.slice(0, MOST_DIAGNOSTICS).map(({ range, message, severity, source }) => {
    const problem = {
      line: range.start.line + 1,
      column: range.start.character + 1,
      severity: SEVERITIES[severity ?? 1] ?? 'error',
      message: typeof message === 'string' ? message : message.value,
      source: source ?? undefined,
    };
    const excerpt = excerptMarkdown({ ...excerptOf(document, wholeLines(range)), path, problems: [problem] });
    const subject = `this diagnostic: ${printableLine(oneLine(problem.message, TITLE_CHARACTERS))}`;
    return { subject, text: `${ABOUT_PROBLEM}\n\n${excerpt}` };
  });
  // Helix's cursor is a selection of one character. A bare cursor offers nothing, or a light bulb would always show.
  const [start, end] = offsetsOf(document.text, selection);
  if (document.text.slice(start, end).trim() === '') return problems;
  const excerpt = excerptOf(document, end - start === 1 ? wholeLines(selection) : selection);
  const text = `${ABOUT_SELECTION}\n\n${excerptMarkdown({ ...excerpt, path })}`;
  return [{ subject: end - start === 1 ? 'this line' : 'this selection', text }, ...problems];
}

function excerptOf(
  { text, language }: TextDocument,
  range: Range,
): { text: string; language?: string; firstLine: number; lastLine: number } {
  const [start, end] = offsetsOf(text, range);
  const code = text.slice(start, end).replace(/(?:\r\n?|\n)$/, '');
  const firstLine = lineAt(text, start) + 1;
  return {
    text: code.length > MOST_CODE_CHARACTERS ? '(Too long to quote. Read these lines in the file.)' : code,
    language,
    firstLine,
    lastLine: firstLine + lineAt(code, code.length),
  };
}

function wholeLines({ start, end }: Range): Range {
  return { start: { line: start.line, character: 0 }, end: { line: end.line + 1, character: 0 } };
}

/** The folder is a real path, while an editor names a file as it was opened. */
async function nameOf(uri: string, folder: string): Promise<string> {
  const path = pathOf(uri);
  if (!path) return uri;
  const parent = await realpath(dirname(path)).catch(() => dirname(path));
  return folder ? shownPath(join(parent, basename(path)), folder) : path;
}
