/** Takes a quiet room's work as far as Band can: lands it, checks it, and sends back what is not done. */
import type { VerificationParts } from './parts.ts';
import type { Piece } from './pieces.ts';

export async function advanceAll(parts: VerificationParts, stopping: AbortSignal): Promise<void> {
  const { ledger, pieces } = parts;
  const waiting = await ledger.marks('waiting');
  for (const piece of await pieces.inWorktrees()) {
    if (piece.needs !== 'land') await pursue(parts, piece, stopping);
    else if (piece.review.state === 'approved' || !waiting.has(piece.authors[0].id))
      await land(parts, piece, stopping);
  }
  // Last, since each landing changes it.
  const folder = await pieces.inFolder();
  if (folder) await pursue(parts, folder, stopping);
}

/** A check that rewrites files, as a formatter does, leaves new work behind. That gets one more try. */
async function land(parts: VerificationParts, piece: Piece, stopping: AbortSignal): Promise<void> {
  const { pieces, landings } = parts;
  if ((await landings.land(piece, stopping)).outcome !== 'skipped') return;
  const left = await pieces.at(piece.place);
  if (left?.needs === 'land') await landings.land(left, stopping);
  else if (left) await pursue(parts, left, stopping);
}

async function pursue(
  { pieces, returns }: VerificationParts,
  piece: Piece,
  stopping: AbortSignal,
): Promise<void> {
  if (piece.needs !== 'run-checks') return returns.send(piece);
  await pieces.check(piece.place, piece.authors[0], stopping);
  // A check can change files, as a formatter does.
  const checked = await pieces.at(piece.place);
  if (checked) await returns.send(checked);
}
