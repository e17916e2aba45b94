/** The field where the person writes a task or a message, with its files and its toolbar. */
import { useSignal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { errorMessage } from '../../server/protocol/index.ts';
import { Staged } from './attachments/staged.tsx';
import './composer/composer.css';
import { Editor, type EditorSettings } from './composer/editor.ts';
import { SpellingChecker } from './composer/spelling-checker.ts';
import { useSending } from './composer/use-sending.ts';
import { IconButton, Problem } from './controls.tsx';
import { pickFiles, retryUpload, unstage } from './shell.ts';
import type { Draft } from './state/drafts.ts';
import type { Store } from './state/store.ts';

interface ComposerProps extends EditorSettings {
  store: Store;
  roomId: string;
  /** Offers the attach button. The draft that `deliver` gets then carries `attachmentIds`. */
  attach?: true;
  /** More buttons for the toolbar. */
  tools?: ComponentChildren;
  deliver: (draft: Draft) => Promise<unknown>;
}

export function Composer(props: ComposerProps): VNode {
  // Each room has an undo history of its own.
  return <RoomComposer key={props.roomId} {...props} />;
}

function RoomComposer({ store, roomId, attach, tools, deliver, ...settings }: ComposerProps): VNode {
  const { drafts, staged, transport } = store;
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<Editor | null>(null);
  const problem = useSignal<string | null>(null);
  const spellingStatus = useSignal('');
  const sending = useSending(store, roomId, deliver);
  const latestSending = useRef(sending);
  latestSending.current = sending;
  const text = drafts.text(roomId);
  const files = staged.in(roomId);
  const offered = drafts.offered.value;
  const connected = store.link.value.state === 'connected';

  const report = (error: unknown): void => void (problem.value = errorMessage(error));
  function beginChange(): void {
    problem.value = null;
    latestSending.current.reset();
  }
  function changeFiles(change: Promise<unknown>): void {
    beginChange();
    // The chip's button may be about to go, and the focus with it.
    editor.current?.focus();
    change.catch(report);
  }
  async function pick(): Promise<void> {
    const { links, problems } = await transport.request(pickFiles, { roomId });
    if (links.length > 0) drafts.append(roomId, [links.join('\n')]);
    problem.value = problems.join('\n') || null;
  }

  useLayoutEffect(() => {
    if (!host.current) return undefined;
    const created = new Editor(host.current, text, new SpellingChecker(store, roomId), {
      onEdit(edited) {
        beginChange();
        drafts.write(roomId, edited);
      },
      onSend: () => latestSending.current.send(),
      onSpellingStatus: (status) => (spellingStatus.value = status),
    });
    editor.current = created;
    return () => created.dispose();
  }, []);
  useLayoutEffect(() => editor.current?.configure(settings), [JSON.stringify(settings)]);
  // At once rather than at the next render, or a key pressed in between would bring the old text back.
  useLayoutEffect(() => drafts.all.subscribe(() => editor.current?.show(drafts.text(roomId))), []);

  useEffect(() => {
    if (!connected) return undefined;
    const load = (): void => {
      if (attach) staged.load(roomId).catch(report);
      drafts.restore(roomId).catch(report);
    };
    load();
    // Another tab or window may have changed the message meanwhile.
    window.addEventListener('focus', load);
    return () => window.removeEventListener('focus', load);
  }, [connected]);

  useEffect(() => {
    if (offered.length === 0) return;
    beginChange();
    drafts.append(roomId, drafts.offered.value);
    drafts.offered.value = [];
    editor.current?.focus();
  }, [offered]);

  useEffect(() => {
    // On a phone the keyboard would cover what the person came to read.
    if (matchMedia('(pointer: coarse)').matches) return undefined;
    // Takes the focus when the view has it and no control does, so never from an editor.
    const claimFocus = (): void => {
      if (document.hasFocus() && document.activeElement === document.body) editor.current?.focus();
    };
    claimFocus();
    window.addEventListener('focus', claimFocus);
    return () => window.removeEventListener('focus', claimFocus);
  }, []);

  return (
    <div class="composer">
      <Problem text={sending.problem ?? problem.value} />
      <div class="composer-frame">
        <Staged
          files={files}
          onRetry={({ id }) => changeFiles(transport.request(retryUpload, { roomId, id }))}
          onRemove={({ id }) => changeFiles(transport.request(unstage, { roomId, ids: [id] }))}
        />
        <div class="composer-editor" ref={host} />
        <div class="composer-toolbar">
          <IconButton
            icon="mention"
            label="Mention someone"
            unavailable={settings.mentionable.length === 0}
            onClick={() => editor.current?.startMention()}
          />
          {attach && (store.hub.offers('team') || store.hub.offers('files')) && (
            <IconButton
              icon="attach"
              label="Attach files"
              unavailable={!connected}
              onClick={() => changeFiles(pick())}
            />
          )}
          {tools}
          <span class="composer-spelling clip" role="status" aria-label="Spelling">
            {spellingStatus}
          </span>
          <span class="composer-status clip grow" role="status">
            {sending.waiting === 'uploads' && 'Sends once uploaded…'}
            {sending.waiting === 'hub' && 'Sends once online…'}
          </span>
          {sending.waiting ? (
            <IconButton icon="close" label="Do not send yet" onClick={sending.reset} />
          ) : (
            <IconButton
              icon={sending.running ? 'loading' : 'send'}
              label="Send (Enter)"
              unavailable={sending.running || (!text.trim() && files.length === 0)}
              onClick={() => {
                sending.send();
                editor.current?.focus();
              }}
            />
          )}
        </div>
      </div>
    </div>
  );
}
