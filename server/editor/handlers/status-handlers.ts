import type { Feature } from '../feature.ts';

export const serveWorkspaceStatus: Feature = () => () => undefined;
