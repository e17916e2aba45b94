/** A file's size in words, counted as the attachment limit is. */

export function describeSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const kilobytes = bytes / 1024;
  const [amount, unit] = Math.round(kilobytes) < 1024 ? [kilobytes, 'KB'] : [kilobytes / 1024, 'MB'];
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${unit}`;
}
