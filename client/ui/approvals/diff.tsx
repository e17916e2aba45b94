/** One file's change, coloured like the diff editor. */
import type { VNode } from 'preact';
import type { FileChange } from '../../../server/protocol/index.ts';
import { Icon } from '../controls.tsx';
import { revealHidden, shortPath } from '../text/exact.ts';

const changeLooks: Record<FileChange['change'], { name: string; label: string }> = {
  add: { name: 'diff-added', label: 'New file' },
  update: { name: 'diff-modified', label: 'Changed file' },
  delete: { name: 'diff-removed', label: 'Deleted file' },
};
const lineClasses: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' };

export function FileDiff({ change, folder }: { change: FileChange; folder: string | null }): VNode {
  const lines = change.diff ? change.diff.replace(/\r?\n$/, '').split(/\r?\n/) : [];
  const total = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return (
    <div class="diff">
      <div class="diff-file">
        <Icon {...changeLooks[change.change]} />
        <span class="plain grow">
          {shortPath(change.path, folder)}
          {change.movedTo && ` → ${shortPath(change.movedTo, folder)}`}
          {change.change !== 'update' && (
            <span class="description"> {change.change === 'add' ? 'new' : 'deleted'}</span>
          )}
        </span>
        <span class="additions">+{total('+')}</span>
        <span class="removals">−{total('-')}</span>
      </div>
      <pre>
        {lines.map((line, index) => (
          <span key={index} class={lineClasses[line.charAt(0)]}>
            {revealHidden(line) || ' '}
          </span>
        ))}
      </pre>
    </div>
  );
}
