/** Requests about a room's checks. */
import type { Feature } from '../feature.ts';

export const serveChecks: Feature = () => () => undefined;
