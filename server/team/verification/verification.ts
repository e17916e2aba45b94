/** Decides whether a request's changes count as done, and sends back those that do not. */
import type { HubRoom } from '../../hub/client/model.ts';
import { errorMessage, Refusal, type RoomState } from '../../protocol/index.ts';
import { Serial } from '../serial.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { EndedTurn, TurnWatcher, WatchedTurn } from '../work/turn-watcher.ts';
import { advanceAll } from './advance.ts';
import { Evidence } from './evidence.ts';
import { assembleParts, type VerificationParts } from './parts.ts';
import { showResult } from './result-card.ts';
import { TaskGate } from './task-gate.ts';
import { watchForUnseenWrites } from './unseen-writes.ts';
import { caveatsOf, describeCutOff, describeShortfall } from './wording.ts';

export interface Rest {
  room: HubRoom;
  state: RoomState;
  /** Absent when the room was resumed and no turn followed. */
  lastTurn: EndedTurn | undefined;
}

export class Verification {
  readonly evidence: Evidence;
  readonly tasks: TaskGate;
  private readonly parts: VerificationParts;
  /** So that no turn begins in a request that is being closed. */
  private readonly openingAndClosing = new Serial();
  private isConcluding = false;

  constructor(private readonly work: RoomWork) {
    this.parts = assembleParts(work);
    this.evidence = new Evidence(this.parts);
    this.tasks = new TaskGate(this.parts);
  }

  /** Before each turn, and before its files are made ready. Opens a request if none is open. */
  beforeTurn({ fromPerson }: { fromPerson: boolean }): Promise<void> {
    const { ledger, pieces } = this.parts;
    return this.openingAndClosing.run(async () => {
      if (await ledger.open()) return fromPerson ? this.renew() : ledger.update({ shortfall: null });
      await this.work.checks.pin();
      await this.work.checks.forgetFailures();
      await ledger.begin();
      await pieces.pinReviewers();
      await this.work.files.openRequest();
    });
  }

  watch(turn: WatchedTurn): TurnWatcher | undefined {
    return watchForUnseenWrites(this.parts, turn);
  }

  /** Must be quick: whatever takes time is started as a job. The agent's turn lock is free by now. */
  async afterTurn({ agentId, completed, askedPerson, awaitsAnswer }: EndedTurn): Promise<void> {
    const { ledger, pieces, landings } = this.parts;
    if (!completed) return ledger.mark('waiting', agentId, 'unfinished');
    if (askedPerson && awaitsAnswer) await ledger.mark('waiting', agentId, 'question');
    else await ledger.unmark('waiting', agentId);

    // The work is looked at again when the room goes quiet, so a failure here need not cost the session.
    const [piece] = await pieces.inWorktrees(agentId).catch((error: unknown) => {
      this.work.services.log(`A worktree was not read: ${errorMessage(error)}`);
      return [];
    });
    // Where no markers show a conflict, as in a binary file, the author may settle it by changing nothing.
    if (piece?.conflicts.length && piece.conflicts.every(({ excerpt }) => excerpt === ''))
      await ledger.unmark('conflict', piece.version);
    const isOffered = piece?.review.state === 'approved' || !(askedPerson || awaitsAnswer);
    if (piece?.needs === 'land' && isOffered)
      this.work.jobs.start((stopping) => landings.land(piece, stopping));
  }

  /** The person has undone a turn, so what was owed may be owed no more. */
  async afterUndo(): Promise<void> {
    await this.parts.returns.withdrawAll();
    if ((await this.standing()) !== undefined) {
      const room = await this.work.parts.hub.getRoom(this.work.roomId);
      await this.settle({ room, state: 'quiet', lastTurn: undefined });
    }
    this.work.parts.changed();
  }

  /** Continue: work may go back to its authors again, and what was done before it had these checks must pass them. */
  resume(): Promise<void> {
    return this.openingAndClosing.run(async () => {
      if (await this.hasNewChecksToPass()) {
        await this.work.checks.pin();
        await this.work.files.reopenRequest();
      }
      await this.renew();
    });
  }

  /** When the person last stepped into the open request. */
  async renewedAt(): Promise<number | undefined> {
    return (await this.parts.ledger.open())?.renewedAt;
  }

  /** Whether `conclude` has anything to look at. Asked whenever the room goes quiet, so it must be cheap. */
  async needsConcluding({ lastTurn }: Rest): Promise<boolean> {
    const { ledger, pieces } = this.parts;
    const request = await ledger.open();
    // After an interrupt, the next move is the person's.
    if (!request || lastTurn?.completed === false) return false;
    const authors = await pieces.folderAuthors(request);
    return authors.length > 0 || (await this.work.worktrees.standing()) !== undefined;
  }

  /** Runs as a job once the room is quiet: lands, checks, and wakes an author or a reviewer where that can help. */
  async conclude(stopping: AbortSignal): Promise<void> {
    const { ledger } = this.parts;
    this.isConcluding = true;
    try {
      // It stays only if the job is cut off, as by a killed server.
      await ledger.update({ shortfall: describeCutOff(this.work.roomId) });
      await advanceAll(this.parts, stopping);
      await ledger.update({ shortfall: null });
    } finally {
      this.isConcluding = false;
    }
  }

  /**
   * The room is at rest for good, in any state. Shows the result card, and closes a request that is done.
   * Returns whether it has alerted the person.
   */
  async noteRest(rest: Rest): Promise<boolean> {
    const news = await this.settle(rest);
    // A pause, a failure and a question have alerts of their own, and a Stop needs none.
    const { completed = true, awaitsAnswer = false } = rest.lastTurn ?? {};
    const isUnannounced = rest.state === 'quiet' && completed && !awaitsAnswer;
    if (news.length === 0 || !isUnannounced) return false;
    this.work.parts.alert(`The work is not verified. ${news.join(' ')}`);
    return true;
  }

  /** The person's override, for the files as they are. `restNow` says how the room stands once its work has landed. */
  async accept(restNow: () => Promise<Rest>): Promise<void> {
    const { ledger, pieces, landings, returns } = this.parts;
    const isOwed = (await pieces.all()).some(({ needs }) => needs !== 'nothing');
    if (!isOwed && (await this.standing()) === undefined)
      throw new Refusal('invalid-input', 'There is nothing to accept: this room has no unverified work.');
    await returns.withdrawAll();
    const rest = await restNow();
    await this.work.jobs.run(async (stopping) => {
      for (const piece of await pieces.inWorktrees()) await landings.attempt(piece, stopping);
      const folder = await pieces.inFolder();
      if (folder) await ledger.mark('accepted', folder.version);
      // A landing may have completed a task.
      await this.settle({ ...rest, room: await this.work.parts.hub.getRoom(this.work.roomId) });
    });
  }

  /** Why the files, as they are this moment, do not count as done. Runs nothing and wakes nobody. */
  async shortfall(): Promise<string | undefined> {
    return describeShortfall(await this.parts.pieces.all(), this.work.roomId);
  }

  /** The shortfall that the room last came to rest with, until work goes on. */
  async standing(): Promise<string | undefined> {
    const request = await this.parts.ledger.open();
    return this.isConcluding ? undefined : (request?.shortfall ?? undefined);
  }

  private async renew(): Promise<void> {
    const { ledger } = this.parts;
    const { files, place, checks } = this.work;
    const accepted = await ledger.marks('accepted');
    const isAccepted = accepted.size > 0 && accepted.has(await files.versionOf(place));
    await ledger.renew();
    // Outside git that has made a new version, though the person has only spoken.
    if (isAccepted) await ledger.mark('accepted', await files.versionOf(place));
    await checks.forgetFailures();
  }

  /** Only while the files are as the latest request left them. Later edits are the person's own. */
  private async hasNewChecksToPass(): Promise<boolean> {
    const { ledger } = this.parts;
    const { files, place, checks } = this.work;
    const done = await ledger.marks('done');
    if (done.size === 0 || (await ledger.open()) || !(await checks.areRequired())) return false;
    const version = await files.versionOf(place);
    return done.has(version) && !(await checks.find(version))?.passed;
  }

  /** Returns what is owed, if a new card has said so. */
  private settle({ room, state, lastTurn }: Rest): Promise<string[]> {
    const { work, parts } = this;
    return this.openingAndClosing.run(async () => {
      // A turn that begins from here on waits, and finds the request closed. One that has begun brings its own rest.
      const hasTurn = room.participants.some(({ id }) => work.turnLocks.isHeld(id));
      const request = await parts.ledger.open();
      if (!request) return [];
      const pieces = await parts.pieces.all();
      const shortfall = describeShortfall(pieces, work.roomId) ?? null;
      await parts.ledger.update({ shortfall });
      const isNews = await showResult(parts, request, pieces, { state, openTasks: room.openTasks });
      // The answer to a question carries the request on, but "Anything else?" after an approval is no such question.
      const isApproved = pieces.length > 0 && pieces.every(({ review }) => review.state === 'approved');
      const goesOn = room.openTasks > 0 || hasTurn || (lastTurn?.askedPerson === true && !isApproved);
      if (state === 'quiet' && !goesOn && shortfall === null) {
        for (const { version, isAccepted } of pieces)
          if (!isAccepted) await parts.ledger.mark('done', version);
        await work.files.closeRequest();
      }
      work.parts.changed();
      return isNews ? pieces.filter(({ needs }) => needs !== 'nothing').flatMap(caveatsOf) : [];
    });
  }
}
