/** Runs each room's work in the order in which it was asked for. */
export class RoomQueue {
  private readonly tails = new Map<string, Promise<unknown>>();

  run<Result>(roomId: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.tails.get(roomId) ?? Promise.resolve()).then(work);
    const tail: Promise<unknown> = result
      .catch(() => undefined)
      .then(() => this.tails.get(roomId) === tail && this.tails.delete(roomId));
    this.tails.set(roomId, tail);
    return result;
  }
}
