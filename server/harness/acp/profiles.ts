/** The profile of each coding tool that speaks the Agent Client Protocol. */
import type { Harness } from '../../protocol/vocabulary.ts';
import { copilot } from './copilot/profile.ts';
import { omp } from './omp/profile.ts';
import { opencode } from './opencode/profile.ts';
import type { AcpHarness, Profile } from './profile.ts';

export const profiles: Record<AcpHarness, Profile> = { copilot, omp, opencode };

export function asAcpHarness(harness: Harness): AcpHarness {
  if (harness === 'claude-code' || harness === 'codex') throw new Error(`${harness} does not speak ACP.`);
  return harness;
}
