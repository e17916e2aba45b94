import type { Feature } from '../feature.ts';

export const serveMcp: Feature = () => () => undefined;
