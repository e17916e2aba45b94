/** Changed files by name. Each opens its diff. */
import type { VNode } from 'preact';
import * as protocol from '../../../server/protocol/index.ts';
import { breakable } from '../approvals/diff.tsx';
import { Icon, LinkButton } from '../controls.tsx';
import { revealHidden } from '../text/exact.ts';
import { useWorkDialogs } from '../work/dialogs.ts';

const changeIcons: Record<protocol.ChangedFile['change'], string> = {
  added: 'diff-added',
  modified: 'diff-modified',
  deleted: 'diff-removed',
  renamed: 'diff-renamed',
};

interface FileListProps {
  changes: protocol.ChangeSummary;
  /** With none, the names open nothing. */
  scope?: protocol.ChangeScope;
  most?: number;
}

export function FileList({ changes, scope, most }: FileListProps): VNode {
  const dialogs = useWorkDialogs();
  const files = changes.files.slice(0, most);
  const unlisted = changes.fileCount - files.length;
  return (
    <ul class="changed-files" aria-label="Changed files">
      {files.map((file) => (
        <li key={file.path} class="marked-line">
          <FileLine file={file} onOpen={scope && (() => dialogs.showChanges(scope, file.path))} />
        </li>
      ))}
      {unlisted > 0 && <li class="description">and {protocol.count(unlisted)} more</li>}
    </ul>
  );
}

export function FileLine({ file, onOpen }: { file: protocol.ChangedFile; onOpen?: () => void }): VNode {
  const name = breakable(revealHidden(file.path));
  return (
    <>
      <Icon name={changeIcons[file.change] ?? changeIcons.modified} />
      <span class="plain grow">
        {onOpen ? <LinkButton onClick={onOpen}>{name}</LinkButton> : name}{' '}
        <span class="description">{keepCountsWhole(revealHidden(protocol.describeFileChange(file)))}</span>
      </span>
    </>
  );
}

/** So that no line ends between `+2` and `-1`. */
export function keepCountsWhole(text: string): string {
  return text.replace(/(?<=\+[\d,]+) (?=-\d)/, '\u00A0');
}
