/** A member is known by its name, which is compared as the hub compares it. */
export function memberKey(name: string): string {
  return name.normalize('NFKC').toLowerCase();
}
