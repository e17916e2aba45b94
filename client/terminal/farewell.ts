/** Notes how an editor takes its leave, from the bytes that it sends, because LSP sets the exit code by that. */
const HEADER_END = '\r\n\r\n';
/** No header, `shutdown` or `exit` is longer, so longer frames are only counted off. */
const SHORT_BYTES = 1024;

export class Farewell {
  /** True once `exit` has come with no `shutdown` before it. */
  isAbrupt = false;
  hasExited = false;
  private hasShutDown = false;
  private unread = Buffer.alloc(0);
  private bytesToSkip = 0;

  get isBetweenFrames(): boolean {
    return this.unread.length === 0 && this.bytesToSkip === 0;
  }

  read(chunk: Buffer): void {
    this.unread = Buffer.concat([this.unread, chunk]);
    while (this.readFrame());
  }

  private readFrame(): boolean {
    const skipped = Math.min(this.bytesToSkip, this.unread.length);
    this.bytesToSkip -= skipped;
    this.unread = this.unread.subarray(skipped);
    const headerLength = this.unread.indexOf(HEADER_END);
    if (headerLength < 0) return false;
    const start = headerLength + HEADER_END.length;
    const length = Number(
      /^content-length: *(\d+)/im.exec(this.unread.toString('latin1', 0, start))?.[1] ?? 0,
    );
    if (length <= SHORT_BYTES) {
      if (this.unread.length < start + length) return false;
      const method = methodOf(this.unread.toString('utf8', start, start + length));
      if (method === 'shutdown') this.hasShutDown = true;
      if (method === 'exit') this.hasExited = true;
      if (method === 'exit' && !this.hasShutDown) this.isAbrupt = true;
    }
    this.bytesToSkip = start + length;
    return true;
  }
}

/** The server answers for what is no message. */
function methodOf(body: string): unknown {
  try {
    return (JSON.parse(body) as { method?: unknown }).method;
  } catch {
    return undefined;
  }
}
