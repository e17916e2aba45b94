/** What the check of a linked file or folder found. */
import type { VNode } from 'preact';
import * as protocol from '../../../server/protocol/index.ts';
import { Button, Icon } from '../controls.tsx';
import { Fold } from '../fold.tsx';

interface ReportProps {
  kind: protocol.LinkedSource['kind'];
  report: protocol.RoleSourceReport;
  onSuggestion: (path: string) => void;
  /** Only where there is an editor. */
  onOpen: ((file: string, line: number) => void) | undefined;
}

const PROBLEMS_SHOWN = 20;

export function SourceReport({ kind, report, onSuggestion, onOpen }: ReportProps): VNode {
  const { path: root, skills, problems, suggestions } = report;
  const errors = protocol.errorsAmong(problems);
  const shown = [...errors, ...problems.filter(({ level }) => level !== 'error')].slice(0, PROBLEMS_SHOWN);
  const verdict =
    errors.length > 0 ? 'cannot be used yet' : problems.length > 0 ? 'passes, with warnings' : 'passes';
  const shorten = (path: string): string =>
    path.startsWith(root) && /[/\\]/.test(path.charAt(root.length)) ? path.slice(root.length + 1) : path;

  function placeOf({ path, line }: protocol.RoleProblem): VNode | null {
    if (line === null) return path === root ? null : <code>{shorten(path)}</code>;
    const place = path === root ? `Line ${line}` : `${shorten(path)}:${line}`;
    if (!onOpen) return <code>{place}</code>;
    return (
      <button type="button" class="place" onClick={() => onOpen(path, line)}>
        {place}
      </button>
    );
  }

  return (
    <div class="source-report">
      <p role="status">
        The {protocol.linkedSourceTitles[kind]} {verdict}.
      </p>
      {shown.length > 0 && (
        <ul aria-label="Problems">
          {shown.map((problem, index) => (
            <li key={index} class={`source-problem ${problem.level}`}>
              <Icon name={problem.level} label={problem.level === 'error' ? 'Error' : 'Warning'} />
              <span class="grow">
                {placeOf(problem)} {problem.reason}
              </span>
            </li>
          ))}
        </ul>
      )}
      {problems.length > shown.length && (
        <p class="description">
          <code>band skills check</code> lists {problems.length - shown.length} more.
        </p>
      )}
      {suggestions.length > 0 && (
        <div class="actions">
          {suggestions.map((folder) => (
            <Button key={folder} onClick={() => onSuggestion(folder)}>
              Use {folder.length > root.length ? shorten(folder) : 'the folder above'}
            </Button>
          ))}
        </div>
      )}
      {skills.length > 0 && (
        <Fold summary={<span>{skills.length === 1 ? '1 skill' : `${skills.length} skills`}</span>}>
          <ul class="offers">
            {skills.map(({ name, description }) => (
              <li key={name}>
                <code>{name}</code> <span class="description">{protocol.oneLine(description, 200)}</span>
              </li>
            ))}
          </ul>
        </Fold>
      )}
    </div>
  );
}
