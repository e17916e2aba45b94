/** A short-lived connection to an ACP tool, for looking at it. It is read-only and makes no model request. */
import type { AgentCapabilities, SessionNotification } from '@agentclientprotocol/sdk';
import type { InspectToolOptions } from '../inspect-tool.ts';
import { Connection } from './connection.ts';
import { asFailure } from './failures.ts';
import type { LaunchOptions } from './profile.ts';
import { asAcpHarness, profiles } from './profiles.ts';

export interface AcpLink {
  /** Rejects with the tool's `RequestError`, or with a `HarnessError` once the tool is gone. */
  request(method: string, params: unknown): Promise<unknown>;
  /** Every update that the tool sent before an answer has been heard when that answer comes. */
  onUpdate(listener: (notification: SessionNotification) => void): void;
  capabilities: AgentCapabilities;
}

/** Rejects with a `HarnessError`, or with what `use` threw. Leaves no process. */
export async function withAcpConnection<Result>(
  options: InspectToolOptions & { folder: string },
  use: (link: AcpLink) => Promise<Result>,
): Promise<Result> {
  const launchOptions = readOnlyLaunch(options);
  const fail = (error: unknown): never => {
    throw asFailure(launchOptions.type, error);
  };
  const connection = await Connection.launch(profiles[launchOptions.type], launchOptions).catch(fail);
  try {
    const { agentCapabilities = {} } = await connection.initialize().catch(fail);
    const listeners: ((notification: SessionNotification) => void)[] = [];
    connection.listener = {
      updated: (notification) => listeners.forEach((listener) => listener(notification)),
    };
    return await use({
      request: (method, params) => connection.request(method, params),
      onUpdate: (listener) => void listeners.push(listener),
      capabilities: agentCapabilities,
    });
  } finally {
    await connection.end();
  }
}

export function readOnlyLaunch(options: InspectToolOptions & { folder: string }): LaunchOptions {
  const { harness, command, environment, processes, folder } = options;
  return {
    type: asAcpHarness(harness),
    command,
    environment,
    processes,
    folder,
    permission: 'read-only',
    approve: async () => ({ allow: false, reason: 'No turn is running.' }),
  };
}
