import type { Feature } from '../feature.ts';

export const serveTeamFiles: Feature = () => () => undefined;
