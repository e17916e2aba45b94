/** Makes many tabs look like one window to the server, and brings its alerts to the tab that was used last. */
import * as protocol from '../../../server/protocol/index.ts';
import type { Host } from './host.ts';
import type { Tab } from './tab.ts';

type TabState = protocol.ParamsOf<typeof protocol.hostAttention>;

const KEPT_ALERTS = 5;

export class Attention {
  /** The tab that had the focus last comes last. */
  readonly #tabs = new Map<Tab, TabState>();
  /** Those that came while no tab was open. */
  #kept: protocol.Alert[] = [];

  constructor(private readonly host: Host) {
    host.on('link', () => this.#tellServer());
    host.on('client', (client) => {
      client.on(protocol.hostAlert, (alert) => {
        this.#kept = [...this.#kept, alert].slice(-KEPT_ALERTS);
        this.#deliver();
      });
      client.on(protocol.approvalChanged, ({ approval: { id, ending } }) => {
        if (ending)
          this.#kept = this.#kept.filter((each) => each.type !== 'approval' || each.approvalId !== id);
      });
      client.onClose(() => (this.#kept = this.#kept.filter(({ type }) => type !== 'approval')));
    });
  }

  report(tab: Tab, state: TabState): void {
    if (state.focused) this.#tabs.delete(tab);
    this.#tabs.set(tab, state);
    this.#tellServer();
    this.#deliver();
  }

  forget(tab: Tab): void {
    this.#tabs.delete(tab);
    this.#tellServer();
  }

  #foremost(): [Tab, TabState] | undefined {
    const tabs = [...this.#tabs];
    return tabs.findLast(([, { focused }]) => focused) ?? tabs.at(-1);
  }

  #tellServer(): void {
    this.host.client?.notify(
      protocol.hostAttention,
      this.#foremost()?.[1] ?? { focused: false, roomId: null },
    );
  }

  #deliver(): void {
    const [tab] = this.#foremost() ?? [];
    if (tab) for (const alert of this.#kept.splice(0)) tab.notify(protocol.hostAlert, alert);
  }
}
