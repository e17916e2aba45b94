/** What the account's hub offers, and who the person is on it. */
import { computed, type ReadonlySignal } from '@preact/signals';
import type { Account, Room } from '../../../server/protocol/index.ts';
import type { Link } from '../bridge.ts';

export type Feature =
  'team' | 'files' | 'tasks' | 'search' | 'room-settings' | 'executions' | 'connect' | 'people';

/** What a window shows until it has been told, and with a server that knows no accounts. */
const LOCAL_FEATURES: Feature[] = ['team', 'files', 'tasks', 'search', 'room-settings', 'connect'];

export class Hub {
  readonly personId = computed(() => this.account()?.person.id);
  readonly isShared = computed(() => this.account()?.kind === 'shared');
  readonly isReachable = computed(
    () => this.link.value.state === 'connected' && (this.account()?.state ?? 'online') === 'online',
  );
  /** As text, so that an account with the same features wakes nothing. */
  private readonly features = computed(() => (this.account()?.features ?? LOCAL_FEATURES).join());

  constructor(
    private readonly account: () => Account | undefined,
    private readonly link: ReadonlySignal<Link>,
  ) {}

  offers(feature: Feature): boolean {
    return this.features.value.split(',').includes(feature);
  }

  isSelf(personId: string): boolean {
    return (this.personId.value ?? personId) === personId;
  }

  owns({ ownerId }: Room): boolean {
    return ownerId === undefined || this.isSelf(ownerId);
  }
}
