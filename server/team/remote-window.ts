/** The one rule on windows whose person is not at the server's machine. */
import type { Settings } from '../settings/settings.ts';
import type { Host } from './crew.ts';

/** Such a window neither signs in through a browser nor takes an agent over, unless a setting says so. */
export function isBarredAsRemote({ remote }: Pick<Host, 'remote'>, { hub }: Pick<Settings, 'hub'>): boolean {
  return remote && !hub.allowRemoteWindows;
}
