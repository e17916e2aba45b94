/** Asks the server once, when the component is first drawn. */
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { Fetched } from './state/fetched.ts';

export function useFetched<Value>(fetch: () => Promise<Value>): Fetched<Value> {
  const fetched = useMemo(() => new Fetched(fetch), []);
  useLayoutEffect(() => void fetched.load(), []);
  return fetched;
}
