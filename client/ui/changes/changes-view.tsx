/** The diffs of a turn, task, result, request or worktree, for a window that has no diff editor. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import * as protocol from '../../../server/protocol/index.ts';
import { Banner, Button, IconButton, Problem, Progress } from '../controls.tsx';
import { Dialog } from '../dialog.tsx';
import { Fold } from '../fold.tsx';
import type { Store } from '../state/store.ts';
import { useFetched } from '../use-fetched.ts';
import './changes.css';
import { CommentableDiff, type PostComment } from './commentable-diff.tsx';
import { FileHeading } from './file-list.tsx';

const FILES_AT_A_TIME = 100;
/** Each open file is a request, and a run of git. */
const FILES_OPEN_AT_FIRST = 8;

interface InScope {
  store: Store;
  room: protocol.Room;
  scope: protocol.ChangeScope;
}

export function ChangesView(props: InScope & { path: string | undefined; onClose: () => void }): VNode {
  const { store, room, scope, path, onClose } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const shown = useSignal(FILES_AT_A_TIME);
  const fetched = useFetched(() => store.transport.request(protocol.listChanges, { roomId: room.id, scope }));
  const { title = 'Changes', changes } = fetched.value.value ?? {};
  const files = changes?.files.slice(0, shown.value) ?? [];
  const unlisted = (changes?.fileCount ?? 0) - files.length;

  useLayoutEffect(() => {
    if (path !== undefined) dialog.current?.querySelector<HTMLElement>('details[open] > summary')?.focus();
  }, [changes]);

  return (
    <Dialog element={dialog} title={title} class="changes-view" onClose={onClose}>
      <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
      {fetched.loading.value && <Progress label="Loading the changes" />}
      {fetched.problem.value && <Banner level="warning" text={fetched.problem.value} />}
      {changes && (
        <p class="description">
          {changes.fileCount === 0
            ? 'No files changed.'
            : `${protocol.describeChanges(changes)}. Choose a line’s number to comment on it.`}
        </p>
      )}
      {files.length > 0 && (
        <div class="changes-files" tabIndex={-1}>
          {files.map((file, index) => (
            <div key={file.path} class="diff">
              <Fold
                startsOpen={path === undefined ? index < FILES_OPEN_AT_FIRST : file.path === path}
                summary={<FileHeading file={file} />}
              >
                <FileBody {...{ store, room, scope }} path={file.path} />
              </Fold>
            </div>
          ))}
          {unlisted > 0 && (
            <div class="actions">
              <Button
                unavailable={files.length === changes?.files.length}
                onClick={() => (shown.value += FILES_AT_A_TIME)}
              >
                List more files ({protocol.count(unlisted)} not listed)
              </Button>
            </div>
          )}
        </div>
      )}
    </Dialog>
  );
}

function FileBody({ store: { transport }, room, scope, path }: InScope & { path: string }): VNode {
  const file = { roomId: room.id, scope, path };
  const fetched = useFetched(() => transport.request(protocol.readChangedFile, file));
  const sides = fetched.value.value;
  const post: PostComment = async (comment) =>
    (await transport.request(protocol.commentOnChange, { ...file, ...comment })).message;
  if (fetched.problem.value) return <Problem text={fetched.problem.value} />;
  if (sides?.diff) return <CommentableDiff diff={sides.diff} post={post} />;
  return <p class="diff-note description">{sides ? explainNoDiff(sides) : 'Loading…'}</p>;
}

function explainNoDiff({ omitted }: protocol.FileSides): string {
  if (omitted === undefined) return 'No lines changed.';
  return omitted === 'binary' ? 'A binary file has no lines to show.' : 'This file is too large to show.';
}
