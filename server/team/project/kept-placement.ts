/** Says when a member's placement still holds, so that a day's work starts no tool just to ask it. */
import { place, type Placement, type Wish } from './placement.ts';
import type { SurveyedTools } from './tool-survey.ts';

export interface KeptPlacement extends Placement {
  /** What it was worked out from, on the file's side and on the machine's. */
  wish: string;
  machine: string;
  /** Set on a second choice, since the first may have become possible by then. */
  expiresAt?: number;
}

/** Within a room only the file is looked at again, so a message neither waits for the tools nor changes them. */
export type Recheck = 'file' | 'file-and-tools';

const SIGN_IN_MS = 60_000;
const NEW_MODEL_MS = 24 * 60 * 60_000;

export async function keepOrPlace(
  { harness, model, effort }: Wish,
  kept: KeptPlacement | undefined,
  tools: SurveyedTools,
  recheck: Recheck,
): Promise<KeptPlacement> {
  const wish = JSON.stringify([harness, model, effort]);
  const keptTool = kept?.wish === wish ? kept.harness : null;
  if (kept && keptTool && recheck === 'file') return kept;
  const isInstalled = harness !== undefined && (await tools.isInstalled(harness));
  const machine = JSON.stringify([tools.preferred, isInstalled]);
  const isCurrent = kept?.machine === machine && Date.now() < (kept.expiresAt ?? Infinity);
  if (isCurrent && keptTool && (await tools.isInstalled(keptTool))) return kept;

  const { notice, ...placement } = await place({ harness, model, effort }, tools);
  const first = isInstalled ? harness : model ? undefined : tools.preferred;
  const awaitsSignIn = first && placement.harness !== first && (await tools.isInstalled(first));
  const life = awaitsSignIn ? SIGN_IN_MS : notice ? NEW_MODEL_MS : undefined;
  return {
    ...placement,
    wish,
    machine,
    ...(notice && { notice }),
    ...(life && { expiresAt: Date.now() + life }),
  };
}
