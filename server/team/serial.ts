/** Runs steps one after another, in the order asked. A failed step does not hold up the next. */
export class Serial {
  private last: Promise<unknown> = Promise.resolve();

  run<Result>(step: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(step);
    this.last = result.catch(() => undefined);
    return result;
  }
}
