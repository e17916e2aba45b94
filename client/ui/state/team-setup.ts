/** What the Agents tab and the first run show, beside the agents themselves. */
import { signal, type Signal } from '@preact/signals';
import * as protocol from '../../../server/protocol/index.ts';
import type { Transport } from '../transport.ts';
import type { AgentDraft } from './agent-draft.ts';
import { AgentSaves } from './agent-saves.ts';
import { Fetched } from './fetched.ts';

export class TeamSetup {
  /** Null while no agent form is open. */
  readonly draft: Signal<AgentDraft | null>;
  readonly saves: AgentSaves;
  readonly diagnosis: Fetched<protocol.Diagnosis>;
  readonly unconnected: Fetched<protocol.UnconnectedAgent[]>;
  readonly rules: Fetched<protocol.ApprovalRule[]>;
  private readonly defaults: Fetched<protocol.ResultOf<typeof protocol.toolDefaults>>;
  /** Changed forms that another took the place of, by agent. */
  private readonly setAside = new Map<string | null, AgentDraft>();
  private untouched: AgentDraft | undefined;

  constructor(transport: Transport, draft: AgentDraft | null) {
    this.draft = signal(draft);
    this.saves = new AgentSaves(transport);
    this.diagnosis = new Fetched(() => transport.request(protocol.diagnose, {}));
    this.defaults = new Fetched(() => transport.request(protocol.toolDefaults, {}));
    this.unconnected = new Fetched(
      async () => (await transport.request(protocol.listUnconnectedAgents, {})).agents,
    );
    this.rules = new Fetched(async () => (await transport.request(protocol.listRules, {})).rules);
    transport.onNotification(protocol.agentsChanged, () => void this.unconnected.load());
    transport.onNotification(protocol.approvalChanged, ({ approval }) => {
      if (approval.ending && this.rules.value.value) void this.rules.load();
    });
  }

  /** What was typed in the form that is open now comes back when that agent's form is next opened. */
  open(fresh: AgentDraft): void {
    const current = this.draft.value;
    if (current && current !== this.untouched) this.setAside.set(current.agentId, current);
    this.untouched = fresh;
    this.draft.value = this.setAside.get(fresh.agentId) ?? fresh;
    this.setAside.delete(fresh.agentId);
  }

  /** A diagnosis starts every tool, so it is made once, and again only when the person asks. */
  diagnoseOnce(): void {
    if (!this.diagnosis.value.peek() && !this.diagnosis.loading.peek()) void this.diagnosis.load();
  }

  /** For what other windows and the terminal change without notice. */
  refresh(): void {
    void this.unconnected.load();
    void this.rules.load();
    void this.defaults.load();
    // A save reads the marks again itself, and says so if it cannot.
    this.saves.load().catch(() => undefined);
  }

  tool(harness: protocol.Harness): protocol.ToolReport | undefined {
    return this.diagnosis.value.value?.tools.find((tool) => tool.harness === harness);
  }

  /** The model that the settings give to this tool's agents that name none. */
  defaultModel(harness: protocol.Harness): string | undefined {
    return this.defaults.value.value?.models[harness] ?? undefined;
  }

  get firstReadyHarness(): protocol.Harness {
    const ready = this.diagnosis.value.value?.tools.find(({ status }) => status === 'ready');
    return this.defaults.value.value?.harness ?? ready?.harness ?? 'claude-code';
  }
}
