/** The standard LSP features, for editors with no plugin. */
import type { Feature } from '../feature.ts';

export const serveLanguage: Feature = () => () => undefined;
