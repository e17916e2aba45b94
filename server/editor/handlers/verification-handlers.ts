/** Requests about the person's override. */
import type { Feature } from '../feature.ts';

export const serveVerification: Feature = () => () => undefined;
