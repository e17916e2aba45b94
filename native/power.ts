/** macOS's assertion against idle system sleep. */
import { ADDON_FOLDER, loadAddon } from './addon.ts';

export interface PowerAddon {
  /** Does nothing while the assertion is held. Throws if the system refuses. */
  take(reason: string): void;
  release(): void;
}

export function loadPowerAddon(folder = ADDON_FOLDER): PowerAddon {
  return loadAddon('power', folder);
}
