/** Whether an address stays on this machine. */
export function isLoopback({ hostname }: { hostname: string }): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}
