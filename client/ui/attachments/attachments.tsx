/** The files of a message, as chips that save a copy. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Attachment } from '../../../server/protocol/index.ts';
import { Icon, Problem } from '../controls.tsx';
import { saveFile, thumbnail } from '../shell.ts';
import type { Store } from '../state/store.ts';
import { revealHidden } from '../text/exact.ts';
import { useAction } from '../use-action.ts';
import './attachments.css';
import { describeSize } from './size.ts';

interface InRoom {
  store: Store;
  roomId: string;
}

export function Attachments(props: InRoom & { attachments: Attachment[] | undefined }): VNode | null {
  const { store, roomId, attachments } = props;
  if (!attachments?.length) return null;
  return (
    <ul class="attachments" aria-label="Attachments">
      {attachments.map((attachment) => (
        <Chip key={attachment.id} {...{ store, roomId, attachment }} />
      ))}
    </ul>
  );
}

function Chip({ store, roomId, attachment }: InRoom & { attachment: Attachment }): VNode {
  const saving = useAction();
  /** Undefined while it is on its way. Its space is kept from the start, so that the timeline does not jump. */
  const picture = useSignal<string | null | undefined>(undefined);
  const isImage = attachment.contentType.startsWith('image/');
  const connected = store.link.value.state === 'connected';
  const name = revealHidden(attachment.name);
  const size = describeSize(attachment.bytes);

  useEffect(() => {
    if (!isImage || !connected || picture.value) return;
    store.transport.request(thumbnail, { roomId, attachment }).then(
      ({ url }) => (picture.value = url),
      // The chip works without its picture, and Save reports what is wrong with the file.
      () => (picture.value = null),
    );
  }, [connected]);

  return (
    <li class={saving.problem ? 'failed' : undefined}>
      <button
        type="button"
        class="file-chip"
        aria-label={`Save ${name}, ${size}`}
        title={`Save ${name}`}
        onClick={() => saving.run(() => store.transport.request(saveFile, { roomId, attachment }))}
      >
        {isImage && picture.value !== null && (
          <span class="thumbnail">
            {picture.value && <img src={picture.value} alt="" onError={() => (picture.value = null)} />}
          </span>
        )}
        <span class="file-line">
          <Icon name={isImage ? 'file-media' : 'file'} />
          <span class="clip">{name}</span> <span class="file-size">{size}</span>
          <Icon name={saving.running ? 'loading' : 'save'} />
        </span>
      </button>
      <Problem text={saving.problem} />
    </li>
  );
}
