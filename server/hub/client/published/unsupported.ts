/** The refusal for what a hub without our additions cannot do. */
import { HubError } from '../hub.ts';

export function unsupported(action: string, advice = ''): Promise<never> {
  const message = `This hub has only Band's published API, which cannot ${action}. ${advice}`;
  return Promise.reject(new HubError(403, 'unsupported', message.trim()));
}
