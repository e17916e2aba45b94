/** The only place that loads the Agent SDK, which is large and, for its licence, has a bundle file of its own. */
import type * as AgentSdk from '@anthropic-ai/claude-agent-sdk';
import { HarnessError } from '../coding-agent.ts';

export type Sdk = Pick<typeof AgentSdk, 'query' | 'createSdkMcpServer'>;

export async function loadSdk(): Promise<Sdk> {
  try {
    return await import('@anthropic-ai/claude-agent-sdk');
  } catch (error) {
    throw new HarnessError(
      'missing-capability',
      `Band could not load the Agent SDK that drives Claude Code (${String(error)}). Install Band again.`,
    );
  }
}
