import type { Feature } from '../feature.ts';

export const servePastSessions: Feature = () => () => undefined;
