/** One file's change, coloured like the diff editor. */
import { useSignal } from '@preact/signals';
import type { ComponentChild, VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { count, type FileChange } from '../../../server/protocol/index.ts';
import { Button, Icon, IconButton } from '../controls.tsx';
import { revealHidden, shortPath } from '../text/exact.ts';

const changeLooks: Record<FileChange['change'], { name: string; label: string }> = {
  add: { name: 'diff-added', label: 'New file' },
  update: { name: 'diff-modified', label: 'Changed file' },
  delete: { name: 'diff-removed', label: 'Deleted file' },
};
const lineClasses: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' };

/** Drawing a generated file whole would freeze the view before anyone could deny it. */
const LINES_AT_A_TIME = 1000;

interface FileDiffProps {
  change: FileChange;
  folder: string | null;
  onOpenDiff?: (path: string) => void;
}

export function FileDiff({ change, folder, onOpenDiff }: FileDiffProps): VNode {
  const shown = useSignal(LINES_AT_A_TIME);
  const lines = change.diff ? change.diff.replace(/\r?\n$/, '').split(/\r?\n/) : [];
  const box = useRef<HTMLDivElement>(null);
  const showMore = (): void => {
    shown.value += LINES_AT_A_TIME;
    // The button goes on down, or away. The keyboard stays where the new lines can be scrolled.
    box.current?.closest<HTMLElement>('[tabindex]')?.focus({ preventScroll: true });
  };
  const total = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return (
    <div class="diff" ref={box}>
      <div class="diff-file">
        <Icon {...changeLooks[change.change]} />
        <span class="plain grow">
          {breakable(shortPath(change.path, folder))}
          {change.movedTo && breakable(` → ${shortPath(change.movedTo, folder)}`)}
          {change.change !== 'update' && (
            <span class="description"> {change.change === 'add' ? 'new' : 'deleted'}</span>
          )}
        </span>
        <span class="additions">+{total('+')}</span>
        <span class="removals">−{total('-')}</span>
        {onOpenDiff && (
          <IconButton
            icon="diff-single"
            label="Open in diff editor"
            onClick={() => onOpenDiff(change.path)}
          />
        )}
      </div>
      <pre>
        {lines.slice(0, shown.value).map((line, index) => (
          <span key={index} class={lineClasses[line.charAt(0)]}>
            {revealHidden(line) || ' '}
          </span>
        ))}
      </pre>
      {lines.length > shown.value && (
        <Button onClick={showMore}>Show more ({count(lines.length - shown.value)} not shown)</Button>
      )}
    </div>
  );
}

/** Lets a long path wrap after a folder rather than inside a name. */
function breakable(path: string): ComponentChild[] {
  return path.split(/(?<=[\\/])/).flatMap((part) => [part, <wbr />]);
}
