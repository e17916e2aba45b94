/** Clients for a hub at a URL. Nothing is opened until the first call. */
import { AgentClient } from './agent-client.ts';
import type { AgentHub, PersonHub } from './hub.ts';
import { PersonClient } from './person-client.ts';

export function connectPerson(url: string, apiKey: string): PersonHub {
  return new PersonClient(url, apiKey);
}

export function connectAgent(url: string, apiKey: string): AgentHub {
  return new AgentClient(url, apiKey);
}
