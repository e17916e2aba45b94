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
        <ListedFile
          key={file.path}
          file={file}
          onOpen={scope && (() => dialogs.showChanges(scope, file.path))}
        />
      ))}
      {unlisted > 0 && <li class="description">and {protocol.count(unlisted)} more</li>}
    </ul>
  );
}

/** One line whatever the path, or a few deep files would push a card's verdict out of sight. */
function ListedFile({ file, onOpen }: { file: protocol.ChangedFile; onOpen?: () => void }): VNode {
  const path = revealHidden(file.path);
  const nameStart = path.lastIndexOf('/') + 1;
  const name = path.slice(nameStart);
  const change = describeChange(file);
  return (
    <li class="marked-line" title={`${path}: ${change}`}>
      <ChangeIcon file={file} />
      {onOpen ? (
        <LinkButton label={path} onClick={onOpen}>
          {name}
        </LinkButton>
      ) : (
        <span class="clip">{name}</span>
      )}
      <span class="description clip grow">
        {nameStart > 0 ? `${change} · ${path.slice(0, nameStart - 1)}` : change}
      </span>
    </li>
  );
}

export function FileHeading({ file }: { file: protocol.ChangedFile }): VNode {
  return (
    <>
      <ChangeIcon file={file} />
      <span class="plain grow">
        {breakable(revealHidden(file.path))} <span class="description">{describeChange(file)}</span>
      </span>
    </>
  );
}

function ChangeIcon({ file }: { file: protocol.ChangedFile }): VNode {
  return <Icon name={changeIcons[file.change] ?? changeIcons.modified} />;
}

function describeChange(file: protocol.ChangedFile): string {
  return keepCountsWhole(revealHidden(protocol.describeFileChange(file)));
}

/** So that no line ends between `+2` and `-1`. */
export function keepCountsWhole(text: string): string {
  return text.replace(/(?<=\+[\d,]+) (?=-\d)/, '\u00A0');
}
