/** Puts an approval on one line, which is all that most editors show of a prompt or a menu item. */
import { count, type Approval, type FileChange } from '../../protocol/index.ts';
import { exact } from '../../protocol/plain-text.ts';
import { shownPath } from '../../team/approvals/presentation.ts';

/** Beyond this, no part is shown: the start of a command must not pass for the whole. */
const MOST_CHARACTERS = 600;
/** Beyond this, a menu or a status line may cut the end off without a sign. */
const SAFE_CHARACTERS = 60;

export interface ApprovalLine {
  text: string;
  /** False when there is more to read in the room, such as a diff. */
  isWhole: boolean;
  /** Whether it is whole, and also short enough for a narrow place. */
  fitsAnywhere: boolean;
}

export function approvalLine(approval: Approval, folder: string): ApprovalLine {
  const { wish, detail, hasMore = false } = describe(approval, folder);
  const shown = exactLine(detail);
  const opening = exactLine(`${approval.agent.name} ${wish}`);
  const isTooLong = shown.length > MOST_CHARACTERS;
  const text = `${opening}: ${isTooLong ? `(${count(detail.length)} characters, too long to show here)` : shown}`;
  const isWhole = !hasMore && !isTooLong;
  return { text, isWhole, fitsAnywhere: isWhole && shown.length <= SAFE_CHARACTERS };
}

/** Line breaks and long gaps are spelled out, or they could push the rest out of sight. */
export function exactLine(text: string): string {
  return exact(text)
    .replace(/[ \t]{4,}/g, (gap) => ` <${gap.length} blanks> `)
    .replaceAll('\t', '<U+0009>')
    .replaceAll('\n', ' <newline> ');
}

export function describeChange({ change, path, movedTo }: FileChange, folder: string): string {
  const verb = { add: 'create', update: 'edit', delete: 'delete' }[change];
  return `${verb} ${shownPath(path, folder)}${movedTo ? ` and move it to ${shownPath(movedTo, folder)}` : ''}`;
}

function describe(
  { request }: Approval,
  folder: string,
): { wish: string; detail: string; hasMore?: boolean } {
  switch (request.kind) {
    case 'command': {
      const { command, directory = folder } = request;
      const place = directory === folder ? '' : `, in ${shownPath(directory, folder)}`;
      return { wish: `wants to run${place}`, detail: command };
    }
    case 'edit': {
      const changes = request.changes.map((change) => `${describeChange(change, folder)} ${sizeOf(change)}`);
      return { wish: 'wants to change files', detail: changes.join(', '), hasMore: true };
    }
    case 'read':
      return { wish: 'wants to read outside the folder', detail: request.path };
    case 'web':
      return {
        wish: request.action === 'fetch' ? 'wants to fetch' : 'wants to search the web for',
        detail: request.target,
      };
    case 'question':
      return { wish: 'asks', detail: request.questions.map(({ text }) => text).join(' ') };
    case 'plan':
      return { wish: 'proposes a plan', detail: request.plan.trim().split('\n', 1).join(''), hasMore: true };
    case 'consent':
      return { wish: 'was asked to work by someone else', detail: request.personName };
    case 'project-file':
      return { wish: `wants to use what ${request.path} sets up`, detail: request.effects.join('; ') };
    case 'other':
      return { wish: `wants to use ${request.tool}`, detail: request.detail };
  }
}

function sizeOf({ diff }: FileChange): string {
  return `(+${diff.match(/^\+/gm)?.length ?? 0} -${diff.match(/^-/gm)?.length ?? 0})`;
}
