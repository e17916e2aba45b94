/** A message of a past session: words, or a tool call that opens to its input and result. */
import type { VNode } from 'preact';
import type { PastMessage, PastToolCall } from '../../../server/protocol/index.ts';
import { Icon } from '../controls.tsx';
import { Fold } from '../fold.tsx';
import { Markdown } from '../text/markdown.ts';
import { Time } from '../time.tsx';

export function PastMessageView({ message, toolTitle }: { message: PastMessage; toolTitle: string }): VNode {
  if (message.role === 'tool') return <Call call={message} />;
  const who = message.role === 'user' ? (message.from ?? 'You') : toolTitle;
  return (
    <article class={`past-message ${message.role}`} aria-label={`Message from ${who}`}>
      <div class="message-body">
        <header>
          <strong class="clip grow">{who}</strong>
          {message.at !== null && <Time at={message.at} />}
        </header>
        {message.role === 'user' ? <p class="plain">{message.text}</p> : <Markdown text={message.text} />}
      </div>
    </article>
  );
}

function Call({ call: { name, text, input, output, isError } }: { call: PastToolCall }): VNode {
  return (
    <Fold
      summary={
        <>
          <span class="clip grow" title={text}>
            <span class="who">{name}</span> {text !== name && text}
          </span>
          {isError && <Icon name="error" label="Failed" />}
        </>
      }
    >
      <div class="tool-call past-call">
        <span class="description">Input</span>
        <pre tabIndex={0}>{input}</pre>
        <span class="description">
          {output === null ? 'It never finished.' : output ? 'Result' : 'No output.'}
        </span>
        {output && <pre tabIndex={0}>{output}</pre>}
      </div>
    </Fold>
  );
}
