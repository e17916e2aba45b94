/**
 * Import before any schema. Otherwise zod probes for `eval`, which the page's policy forbids, and reads
 * `navigator`, which VS Code's extension host logs as an error.
 */
import * as z from 'zod';

z.config({ jitless: true });
