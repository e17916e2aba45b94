/** Shows all that an approval asks for, and how it ended. */
import { isAbsolute, relative, sep } from 'node:path';
import type { Approval, ApprovalRequest, FileChange, Question } from '../../../server/protocol/index.ts';
import { showDiff } from './diff.ts';
import { bold, dim, red, yellow } from './style.ts';
import { exact, indented, printable, printableLine } from './text.ts';

export function showApproval({ agent, request, summary, worktree }: Approval): string[] {
  const { wish, body } = describe(request, summary, worktree ?? process.cwd());
  const reason =
    'reason' in request && request.reason ? [dim(`Reason: ${printableLine(request.reason)}`)] : [];
  const margin = yellow('│ ');
  return [
    '',
    `${yellow('┌')} ${bold(`${printableLine(agent.name)} ${wish}`)}${worktree ? dim(' (it works in a worktree)') : ''}`,
    ...[...body, ...reason].map((line) => margin + line),
  ];
}

export function showCovers({ covers }: Approval): string[] {
  return covers === null ? [] : [`${yellow('│')} ${dim(`Session and always cover: ${exactLine(covers)}`)}`];
}

export function showHowToAnswer({ id, request }: Approval): string[] {
  const answers = request.kind === 'question' ? ' --answer TEXT'.repeat(request.questions.length) : '';
  return [`${yellow('└')} Answer with: band approve ${id}${answers}  or  band deny ${id}`, ''];
}

export function showEnding({ agent, request, summary, ending }: Approval): string[] {
  const subject = exactLine(`${agent.name}: ${summary}`);
  if (!ending) return [`  ${yellow('?')} ${subject} (waiting for an answer)`];
  if (ending.type === 'withdrawn')
    return [dim(`  - ${subject} (withdrawn: ${printableLine(ending.reason)})`)];
  const { answer, by } = ending;
  if (answer.decision === 'deny') {
    const reason = answer.reason ? `: ${printableLine(answer.reason)}` : '';
    return [`  ${red('✗')} ${subject} (${by === 'policy' ? 'denied by --approve none' : `denied${reason}`})`];
  }
  const once = request.kind === 'project-file' ? 'until it changes' : 'once';
  const scope = { once, session: 'for the session', always: 'always in this folder' }[answer.scope];
  const answers = Object.values(answer.answers ?? {}).flat();
  const how = {
    person: answers.length > 0 ? `answered: ${printableLine(answers.join(', '))}` : `allowed ${scope}`,
    policy: 'allowed by --approve all',
    rule: 'allowed by an earlier answer',
  }[by];
  return [dim(`  + ${subject} (${how})`)];
}

function describe(
  request: ApprovalRequest,
  summary: string,
  folder: string,
): { wish: string; body: string[] } {
  switch (request.kind) {
    case 'command': {
      const { command, directory } = request;
      const place = directory && directory !== folder ? [dim(`In ${showPath(directory, folder)}`)] : [];
      return { wish: 'wants to run', body: [...indented(exact(command)).map(bold), ...place] };
    }
    case 'edit':
      return {
        wish: `wants to change ${request.changes.length === 1 ? 'a file' : `${request.changes.length} files`}`,
        body: request.changes.flatMap((change) => showChange(change, folder)),
      };
    case 'read':
      return { wish: 'wants to read outside the folder', body: [`  ${exactLine(request.path)}`] };
    case 'web':
      return {
        wish: request.action === 'fetch' ? 'wants to fetch' : 'wants to search the web for',
        body: indented(exact(request.target)),
      };
    case 'question':
      return { wish: 'asks', body: request.questions.flatMap(showQuestion) };
    case 'plan':
      return { wish: 'proposes a plan', body: indented(printable(request.plan.trimEnd())) };
    case 'consent':
      return { wish: `was asked to work by ${printableLine(request.personName)}`, body: [] };
    case 'project-file':
      return {
        wish: `wants to use what ${exactLine(request.path)} sets up`,
        body: [
          ...request.effects.map((effect) => `  ${exactLine(effect)}`),
          dim('A yes holds for this folder until that changes. After a no, the agent goes on without it.'),
        ],
      };
    case 'other':
      return { wish: `wants to use ${exactLine(request.tool)}`, body: indented(exact(request.detail)) };
    default:
      // A kind from a newer server still gets a card.
      request satisfies never;
      return { wish: `asks: ${exactLine(summary)}`, body: indented(exact(JSON.stringify(request, null, 2))) };
  }
}

function showChange({ path, change, movedTo, diff }: FileChange, folder: string): string[] {
  const verb = { add: 'Create', update: 'Edit', delete: 'Delete' }[change];
  return [
    bold(`${verb} ${showPath(path, folder)}${movedTo ? ` and move it to ${showPath(movedTo, folder)}` : ''}`),
    ...showDiff(diff),
  ];
}

function showQuestion({ text, options }: Question): string[] {
  return [
    ...indented(printable(text), '').map(bold),
    ...options.map(
      ({ label, description }, index) =>
        `  ${index + 1}. ${printableLine(label)}${description ? dim(`  ${printableLine(description)}`) : ''}`,
    ),
  ];
}

/** A path outside the agent's folder stays absolute, so that it stands out. */
function showPath(path: string, folder: string): string {
  const inside = relative(folder, path);
  return exactLine(inside === '' || inside.split(sep)[0] === '..' || isAbsolute(inside) ? path : inside);
}

function exactLine(text: string): string {
  return exact(text).replaceAll('\n', '<U+000A>');
}
