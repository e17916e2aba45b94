/** Requests about changes and undo. */
import type { Feature } from '../feature.ts';

export const serveChanges: Feature = () => () => undefined;
