/** Shows the whole of what an agent asks for, for every kind of request. */
import type { VNode } from 'preact';
import type { ApprovalRequest } from '../../../server/protocol/index.ts';
import { revealHidden, shortPath } from '../text/exact.ts';
import { Markdown } from '../text/markdown.ts';
import { FileDiff } from './diff.tsx';

/** The words that follow the agent's name. */
export function describeWish(request: ApprovalRequest): string {
  switch (request.kind) {
    case 'command':
      return 'wants to run a command';
    case 'edit':
      return `wants to change ${request.changes.length === 1 ? 'a file' : `${request.changes.length} files`}`;
    case 'read':
      return 'wants to read outside this folder';
    case 'web':
      return request.action === 'search' ? 'wants to search the web' : 'wants to fetch a page';
    case 'question':
      return request.questions.length === 1 ? 'has a question' : 'has questions';
    case 'plan':
      return 'proposes a plan';
    case 'consent':
      return 'needs your consent';
    case 'project-file':
      return `wants to use what ${request.path} sets up`;
    case 'other':
      return `wants to use ${request.tool}`;
    default:
      request satisfies never;
      return 'needs your approval';
  }
}

export function RequestDetail({
  request,
  folder,
  onOpenDiff,
}: {
  request: ApprovalRequest;
  folder: string | null;
  onOpenDiff?: (path: string) => void;
}): VNode {
  switch (request.kind) {
    case 'command':
      return (
        <>
          <Exact text={request.command} />
          {request.directory && request.directory !== folder && (
            <p class="description plain">Runs in {shortPath(request.directory, folder)}</p>
          )}
          {request.reason && <p class="description plain">{request.reason}</p>}
        </>
      );
    case 'edit':
      return (
        <>
          {request.changes.map((change) => (
            <FileDiff key={change.path} {...{ change, folder, onOpenDiff }} />
          ))}
          {request.reason && <p class="description plain">{request.reason}</p>}
        </>
      );
    case 'read':
      return <Exact text={request.path} />;
    case 'web':
      return <Exact text={request.target} />;
    case 'question':
      return (
        <>
          {request.questions.map(({ id, text }) => (
            <p key={id} class="plain">
              {text}
            </p>
          ))}
        </>
      );
    case 'plan':
      return <Markdown text={request.plan} />;
    case 'consent':
      return (
        <p class="plain">
          {request.personName} wants to give this agent work in this room. It would run on your machine, with
          the permission that you gave it.
        </p>
      );
    case 'project-file':
      return (
        <>
          {request.effects.map((effect, index) => (
            <Exact key={index} text={effect} />
          ))}
          <p class="description plain">
            A yes holds for this folder until that changes. After a no, the agent goes on without it.
          </p>
        </>
      );
    case 'other':
      return <Exact text={request.detail} />;
    default:
      // A newer server may know more kinds, and each still needs an answer.
      request satisfies never;
      return <Exact text={JSON.stringify(request, null, 2)} />;
  }
}

function Exact({ text }: { text: string }): VNode {
  return <pre class="exact">{revealHidden(text)}</pre>;
}
