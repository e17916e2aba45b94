import type { Feature } from '../feature.ts';

export const serveCosts: Feature = () => () => undefined;
