import type { Feature } from '../feature.ts';

export const serveRoles: Feature = () => () => undefined;
