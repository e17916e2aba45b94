/** A file's diff in which each line takes a comment. The lines are one Tab stop, and arrows move between them. */
import { useSignal } from '@preact/signals';
import { Fragment, type VNode } from 'preact';
import { useId, useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { MessageEntry } from '../../../server/protocol/index.ts';
import { DiffLine, PagedLines, splitLines } from '../approvals/diff.tsx';
import { Button, Icon, Problem } from '../controls.tsx';
import { fieldKeys, indexAfterKey } from '../keys.ts';
import { useAction } from '../use-action.ts';
import { placeLines, type LinePlace } from './diff-lines.ts';

interface Words {
  text: string;
  idempotencyKey: string;
}

export type PostComment = (comment: LinePlace & Words) => Promise<MessageEntry>;

export function CommentableDiff({ diff, post }: { diff: string; post: PostComment }): VNode {
  const lines = useMemo(() => splitLines(diff), [diff]);
  const places = useMemo(() => placeLines(lines), [lines]);
  const id = useId();
  const box = useRef<HTMLDivElement>(null);
  // Each of these goes by a line's index in the diff.
  const tabStop = useSignal(places.findIndex(Boolean));
  const writing = useSignal<number[]>([]);
  const sent = useSignal<{ index: number; text: string; to: string[] }[]>([]);

  function stopWriting(index: number): void {
    box.current?.querySelector<HTMLElement>(`[data-line="${index}"]`)?.focus();
    writing.value = writing.value.filter((other) => other !== index);
  }
  async function send(index: number, comment: LinePlace & Words): Promise<void> {
    const { mentions } = await post(comment);
    sent.value = [...sent.value, { index, text: comment.text, to: mentions }];
    stopWriting(index);
  }
  function onKeyDown(event: KeyboardEvent): void {
    const numbers = [...(box.current?.querySelectorAll<HTMLElement>('[data-line]') ?? [])];
    const current = numbers.findIndex((number) => number === event.target);
    const next = current < 0 ? undefined : indexAfterKey(event.key, current, numbers.length);
    if (next === undefined) return;
    event.preventDefault();
    numbers[next]?.focus();
  }

  function draw(text: string, index: number): VNode {
    const place = places[index];
    const name = place && `${place.side === 'before' ? 'removed line' : 'line'} ${place.line}`;
    const isWriting = writing.value.includes(index);
    return (
      <Fragment key={index}>
        <div class="numbered-line">
          {place && (
            <button
              type="button"
              data-line={index}
              aria-label={`Comment on ${name}`}
              aria-describedby={`${id}-${index}`}
              aria-expanded={isWriting}
              tabIndex={index === tabStop.value ? 0 : -1}
              onFocus={() => (tabStop.value = index)}
              onClick={() => isWriting || (writing.value = [...writing.value, index])}
            >
              {place.line}
            </button>
          )}
          <DiffLine id={`${id}-${index}`} text={text} />
        </div>
        {sent.value.map(
          (comment, order) => comment.index === index && <SentComment key={order} {...comment} />,
        )}
        {place && isWriting && (
          <CommentField
            label={`Your comment on ${name}`}
            onSend={(words) => send(index, { ...place, ...words })}
            onCancel={() => stopWriting(index)}
          />
        )}
      </Fragment>
    );
  }

  return (
    <div ref={box} onKeyDown={onKeyDown}>
      <PagedLines lines={lines} draw={(shown) => <div>{shown.map(draw)}</div>} />
    </div>
  );
}

function SentComment({ text, to }: { text: string; to: string[] }): VNode {
  return (
    <div class="line-comment" role="status">
      <span class="marked-line description">
        <Icon name="check" />
        Sent to {to.join(', ') || 'the room'}
      </span>
      <p class="plain">{text}</p>
    </div>
  );
}

function CommentField(props: {
  label: string;
  onSend: (words: Words) => Promise<void>;
  onCancel: () => void;
}): VNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const words = useSignal<Words>({ text: '', idempotencyKey: '' });
  const sending = useAction();
  const isEmpty = !words.value.text.trim();
  useLayoutEffect(() => field.current?.focus(), []);
  function send(): void {
    if (words.value.text.trim()) sending.run(() => props.onSend(words.value));
  }
  return (
    <div class="line-comment field">
      <textarea
        ref={field}
        aria-label={props.label}
        placeholder="To the author, or @mention someone"
        value={words.value.text}
        // Other words get another key, or the server would take them for a repeat.
        onInput={({ currentTarget }) =>
          (words.value = { text: currentTarget.value, idempotencyKey: crypto.randomUUID() })
        }
        onKeyDown={fieldKeys(send, props.onCancel)}
      />
      <Problem text={sending.problem} />
      <div class="actions">
        <Button primary unavailable={sending.running || isEmpty} onClick={send}>
          Comment
        </Button>
        <Button onClick={props.onCancel}>Cancel</Button>
      </div>
    </div>
  );
}
