/** Below a past session: who is to carry it on and with what message, or the way to the chat that has it. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import * as protocol from '../../../server/protocol/index.ts';
import { Select } from '../agents/fields.tsx';
import { permissionLooks } from '../agents/wording.ts';
import { Composer } from '../composer.tsx';
import { Banner, Button } from '../controls.tsx';
import type { Draft } from '../state/drafts.ts';
import type { Store } from '../state/store.ts';
import { sessionKey } from './state.ts';

export function Resume({ store, session }: { store: Store; session: protocol.PastSession }): VNode {
  const { navigation, overview, pastSessions, transport } = store;
  const { id, harness, roomId } = session;
  const picked = useSignal<string | null>(null);
  const able = protocol.agentsOn(harness, overview.agents.value ?? []);
  const agent = able.find((one) => one.id === picked.value) ?? able[0];

  async function resume({ text, idempotencyKey }: Draft): Promise<void> {
    const params = { sessionId: id, harness, agent: agent?.id, text, idempotencyKey };
    const { room } = await transport
      .request(protocol.resumeSession, params)
      .finally(() => void pastSessions.listing.load());
    // The tool takes a while to start, and the person may have turned to something else.
    if (navigation.tab.value === 'sessions' && pastSessions.open.value?.id === id) {
      navigation.go({ target: 'room', roomId: room.id });
      pastSessions.show(null);
    }
  }

  if (roomId) {
    return (
      <div class="past-resume">
        <Banner level="info" text="An agent has this session in a chat.">
          <Button primary onClick={() => navigation.go({ target: 'room', roomId })}>
            Open the chat
          </Button>
        </Banner>
      </div>
    );
  }
  return (
    <div class="past-resume">
      {agent ? (
        <Select
          label="Resume with"
          value={agent.id}
          options={able.map((one) => [one.id, `${one.name} (${permissionLooks[one.permission].title})`])}
          onChange={(agentId) => (picked.value = agentId)}
        />
      ) : (
        <p class="hint">Resuming adds an Engineer on {protocol.harnessTitles[harness]} to your agents.</p>
      )}
      <Composer
        store={store}
        roomId={sessionKey(session)}
        label="First message"
        placeholder="Write a message to resume"
        mentionable={[]}
        deliver={resume}
      />
    </div>
  );
}
