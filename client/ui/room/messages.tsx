/** The rows that are words: messages with their receipts, an agent's text as it works, and notices. */
import type { ComponentChildren, VNode } from 'preact';
import type { MessageEntry, NoticeEntry, Receipt, TextEntry } from '../../../server/protocol/index.ts';
import { Icon, Sentence } from '../controls.tsx';
import { Time } from '../time.tsx';
import { withoutCommands } from '../text/without-commands.ts';

const receiptLooks: Record<Receipt['state'], { icon: string; words: (name: string) => string }> = {
  waiting: { icon: 'clock', words: (name) => `Waiting for ${name}` },
  'in-turn': { icon: 'eye', words: (name) => `${name} is on it` },
  done: { icon: 'check', words: (name) => `Handled by ${name}` },
  failed: { icon: 'error', words: (name) => `${name} could not handle it` },
};

export function Message({
  message,
  owner,
  children,
}: {
  message: MessageEntry;
  /** The name of the person whose agent wrote it, if that is somebody else. */
  owner?: string;
  children: ComponentChildren;
}): VNode {
  const { from, mentions, receipts } = message;
  return (
    <div class="message-body">
      <header>
        <strong class="clip">{from.name}</strong>
        {owner && <span class="description clip">({owner})</span>}
        <span class="description clip grow">{mentions.length > 0 && `to ${mentions.join(', ')}`}</span>
        <Time at={message.at} />
      </header>
      {children}
      {receipts.length > 0 && (
        <ul class="receipts description" aria-label="Receipts">
          {receipts.map(({ agent, state, reason }) => {
            const { icon, words } = receiptLooks[state] ?? receiptLooks.waiting;
            return (
              <li key={agent.id} class={state}>
                <Icon name={icon} />
                <span class="clip" title={reason}>
                  {reason ? `${words(agent.name)}: ${reason}` : words(agent.name)}
                </span>
              </li>
            );
          })}
        </ul>
      )}
    </div>
  );
}

export function WorkingText({ entry, children }: { entry: TextEntry; children: ComponentChildren }): VNode {
  return (
    <div class="working-text" aria-busy={entry.streaming}>
      <span class="description">
        {entry.streaming ? `${entry.agent.name} is writing…` : entry.agent.name}
      </span>
      {children}
    </div>
  );
}

export function Notice({ notice }: { notice: NoticeEntry }): VNode {
  return (
    <div class={`notice ${notice.level}`}>
      <Icon name={notice.level} />
      <Sentence text={withoutCommands(notice.text)} />
    </div>
  );
}
