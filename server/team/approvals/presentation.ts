/** Puts an approval request into words, and into a size that a client can be sent. */
import { isAbsolute, relative } from 'node:path';
import { oneLine, type ApprovalRequest } from '../../protocol/index.ts';
import { clip } from '../clip.ts';

const SUMMARY_CHARACTERS = 256;
const DISPLAY_BYTES = 1024 * 1024;
const VERBS = { add: 'Create', update: 'Edit', delete: 'Delete' };

export function summarize(request: ApprovalRequest, folder: string): string {
  return oneLine(describe(request, folder), SUMMARY_CHARACTERS);
}

/** Only what a file on disk can inflate is cut; what a model wrote is bounded by its own output. */
export function forDisplay(request: ApprovalRequest): ApprovalRequest {
  if (request.kind !== 'edit') return request;
  const share = Math.max(1024, DISPLAY_BYTES / request.changes.length);
  return {
    ...request,
    changes: request.changes.map((change) => ({ ...change, diff: clip(change.diff, share) })),
  };
}

export function shownPath(path: string, folder: string): string {
  const inside = relative(folder, path);
  return /^\.\.(?:[\\/]|$)/.test(inside) || isAbsolute(inside) ? path : inside || '.';
}

function describe(request: ApprovalRequest, folder: string): string {
  switch (request.kind) {
    case 'command':
      return `Run ${request.command}`;
    case 'edit': {
      const parts = request.changes.map(({ change, path, movedTo }) =>
        movedTo
          ? `Move ${shownPath(path, folder)} to ${shownPath(movedTo, folder)}`
          : `${VERBS[change]} ${shownPath(path, folder)}`,
      );
      return parts.join(', ') || 'Edit files';
    }
    case 'read':
      return `Read ${request.path}`;
    case 'web':
      return request.action === 'fetch' ? `Fetch ${request.target}` : `Search the web for ${request.target}`;
    case 'question':
      return request.questions.map(({ text }) => text).join(' ');
    case 'plan':
      return `Follow a plan: ${request.plan}`;
    case 'consent':
      return `Take turns from ${request.personName} in this room`;
    case 'project-file':
      return `Use what ${request.path} sets up`;
    case 'other':
      return `Use ${request.tool}`;
  }
}
