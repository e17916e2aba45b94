/** The composer's chips: each file on its way into the next message, with its progress or its failure. */
import type { VNode } from 'preact';
import { Icon, IconButton } from '../controls.tsx';
import type { StagedFile } from '../shell.ts';
import { revealHidden } from '../text/exact.ts';
import './attachments.css';
import { describeSize } from './size.ts';
import { isUploading } from './staged-files.ts';

interface StagedProps {
  files: StagedFile[];
  onRetry: (file: StagedFile) => void;
  onRemove: (file: StagedFile) => void;
}

export function Staged({ files, onRetry, onRemove }: StagedProps): VNode | null {
  if (files.length === 0) return null;
  return (
    <ul class="staged" aria-label="Attached files">
      {files.map((file) => {
        const name = revealHidden(file.name);
        const uploading = isUploading(file);
        const failed = file.problem !== undefined;
        return (
          <li key={file.id} class={failed ? 'file-chip failed' : 'file-chip'}>
            <span class="file-line">
              <Icon name={failed ? 'error' : uploading ? 'loading' : 'file'} />
              <span class="clip" title={name}>
                {name}
              </span>
              <span class="file-size">{describeSize(file.bytes)}</span>
              {failed && <IconButton icon="refresh" label={`Retry ${name}`} onClick={() => onRetry(file)} />}
              <IconButton icon="close" label={`Remove ${name}`} onClick={() => onRemove(file)} />
            </span>
            {uploading && (
              <progress aria-label={`Uploading ${name}`} max={file.bytes || 1} value={file.sentBytes} />
            )}
            {failed && (
              <p class="plain" role="alert">
                {file.problem}
              </p>
            )}
          </li>
        );
      })}
    </ul>
  );
}
