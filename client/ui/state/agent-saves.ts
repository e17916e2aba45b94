/**
 * Saves agents, and remembers each save that was never answered. Such a save may have taken effect, or may yet, so
 * the agent cannot be saved again in any window until the person has looked.
 */
import { signal } from '@preact/signals';
import * as z from 'zod';
import * as protocol from '../../../server/protocol/index.ts';
import type { Transport } from '../transport.ts';
import { AgentDraft, isSameName, sourceFields } from './agent-draft.ts';
import { createStored, type Stored } from './stored.ts';

const UnconfirmedSave = z.object({ id: z.string(), at: z.number(), draft: AgentDraft });
export type UnconfirmedSave = z.infer<typeof UnconfirmedSave>;

const ANSWER_LIMIT_MS = 30_000;

export class AgentSaves {
  readonly unconfirmed = signal<UnconfirmedSave[]>([]);
  private readonly shelf: Stored<UnconfirmedSave[]>;
  /** These are on the shelf in case the window dies, but their answers may still come. */
  private readonly underWay = new Set<string>();

  constructor(private readonly transport: Transport) {
    this.shelf = createStored(transport, 'machine', 'unconfirmedAgentSaves', z.array(UnconfirmedSave));
  }

  /** Other windows write to the same shelf, so it is read afresh for every decision. */
  async load(): Promise<UnconfirmedSave[]> {
    return this.show((await this.shelf.read()) ?? []);
  }

  blocking({ agentId, name }: AgentDraft): UnconfirmedSave | undefined {
    return this.unconfirmed.value.find(
      ({ draft }) => (agentId !== null && draft.agentId === agentId) || isSameName(draft.name, name),
    );
  }

  /** False when this save or an earlier one is unconfirmed. Any other refusal is an answer, and is thrown. */
  async save(typed: AgentDraft): Promise<boolean> {
    const draft = await this.withOneSource(typed);
    const earlier = await this.load();
    if (this.blocking(draft)) return false;
    const save = { id: crypto.randomUUID(), at: Date.now(), draft };
    await this.shelf.write([...earlier, save]);

    this.underWay.add(save.id);
    const outcome = await Promise.race([this.send(draft), timeLimit()]).then(
      () => 'saved' as const,
      (error: unknown) =>
        error instanceof protocol.Refusal && error.reason !== 'unconfirmed' ? error : ('lost' as const),
    );
    // If the mark cannot be taken off, it only asks for a review that was not needed.
    if (outcome !== 'lost') await this.clear(save).catch(() => undefined);
    this.underWay.delete(save.id);

    if (outcome instanceof protocol.Refusal) throw outcome;
    if (outcome === 'lost') this.show([...this.unconfirmed.value, save]);
    return outcome === 'saved';
  }

  async clear({ id }: UnconfirmedSave): Promise<void> {
    const others = (await this.load()).filter((save) => save.id !== id);
    await this.shelf.write(others.length > 0 ? others : null);
    this.show(others);
  }

  /** Only the server can make a typed path absolute. */
  private async withOneSource(draft: AgentDraft): Promise<AgentDraft> {
    const { source: kind } = draft;
    let value = draft[sourceFields[kind]];
    if (kind !== 'prompt' && value.trim())
      value = (await this.transport.request(protocol.checkRoleSource, { kind, path: value })).path;
    return { ...draft, prompt: '', promptFile: '', skillsFolder: '', [sourceFields[kind]]: value };
  }

  private show(saves: UnconfirmedSave[]): UnconfirmedSave[] {
    this.unconfirmed.value = saves.filter(({ id }) => !this.underWay.has(id));
    return saves;
  }

  private send({
    purpose,
    agentId,
    name,
    harness,
    role,
    permission,
    ...typed
  }: AgentDraft): Promise<unknown> {
    const fields = {
      harness,
      role,
      permission,
      model: typed.model.trim() || null,
      effort: typed.effort.trim() || null,
      prompt: typed.prompt.trim() || null,
      promptFile: typed.promptFile.trim() || null,
      skillsFolder: typed.skillsFolder.trim() || null,
      arguments: typed.arguments.split(/\r?\n/),
    };
    const named = { ...fields, name: name.trim() };
    if (agentId === null) return this.transport.request(protocol.addAgent, named);
    if (purpose === 'connect')
      return this.transport.request(protocol.connectAgent, { agent: agentId, ...fields });
    return this.transport.request(protocol.editAgent, { agent: agentId, change: named });
  }
}

function timeLimit(): Promise<never> {
  return new Promise((_, reject) => setTimeout(() => reject(new Error('No answer came.')), ANSWER_LIMIT_MS));
}
