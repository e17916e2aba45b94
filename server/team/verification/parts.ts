/** The parts of verification that its other parts share. */
import { RequestLedger } from '../store/request-ledger.ts';
import type { RoomWork } from '../work/room-work.ts';
import { Answers } from './answers.ts';
import { Landings } from './landings.ts';
import { Pieces } from './pieces.ts';
import { Returns } from './returns.ts';

export interface VerificationParts {
  work: RoomWork;
  ledger: RequestLedger;
  pieces: Pieces;
  returns: Returns;
  landings: Landings;
  answers: Answers;
}

export function assembleParts(work: RoomWork): VerificationParts {
  const ledger = new RequestLedger(work.services.database, work.roomId);
  const pieces = new Pieces(work, ledger);
  const returns = new Returns(work, ledger);
  const landings = new Landings(work, ledger, pieces, returns);
  return { work, ledger, pieces, returns, landings, answers: new Answers(work, ledger) };
}
