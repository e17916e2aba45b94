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
  const lines = splitLines(change.diff ?? '');
  const total = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return (
    <div class="diff">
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
      <PagedLines
        lines={lines}
        draw={(shown) => (
          <pre>
            {shown.map((line, index) => (
              <DiffLine key={index} text={line} />
            ))}
          </pre>
        )}
      />
    </div>
  );
}

export function splitLines(diff: string): string[] {
  return diff ? diff.replace(/\r?\n$/, '').split(/\r?\n/) : [];
}

export function DiffLine({ id, text }: { id?: string; text: string }): VNode {
  return (
    <span id={id} class={`diff-line ${lineClasses[text.charAt(0)] ?? ''}`}>
      {revealHidden(text) || ' '}
    </span>
  );
}

export function PagedLines({ lines, draw }: { lines: string[]; draw: (shown: string[]) => VNode }): VNode {
  const shown = useSignal(LINES_AT_A_TIME);
  const box = useRef<HTMLDivElement>(null);
  const showMore = (): void => {
    shown.value += LINES_AT_A_TIME;
    // The button goes on down, or away. The keyboard stays where the new lines can be scrolled.
    box.current?.closest<HTMLElement>('[tabindex]')?.focus({ preventScroll: true });
  };
  return (
    <div class="paged-lines" ref={box}>
      {draw(lines.slice(0, shown.value))}
      {lines.length > shown.value && (
        <Button onClick={showMore}>Show more ({count(lines.length - shown.value)} not shown)</Button>
      )}
    </div>
  );
}

/** Lets a long path wrap after a folder rather than inside a name. */
export function breakable(path: string): ComponentChild[] {
  return path.split(/(?<=[\\/])/).flatMap((part) => [part, <wbr />]);
}
