#!/usr/bin/env node
/** The `band` command's entry point. `notify` runs around every tool call, so it goes before anything else loads. */
import { notify } from './notify.ts';

if (process.argv[2] === 'notify') notify(import.meta.url);
else await (await import('./command-line.ts')).runCommandLine();
