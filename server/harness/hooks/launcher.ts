/** The hooks' command, and the launcher below `BAND_HOME` that it runs, whose path no update changes. */
import { readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { replaceFile } from './replace-file.ts';

/** Claude Code reports a hook that exits without reading a long input. */
const DISCARD_INPUT = 'exec cat >/dev/null';

const INSTALLED = /^\[ -x (.+\/band) \] \|\| exec cat >\/dev\/null; \1 notify$/s;

export function hooksFolder(home: string): string {
  return join(home, 'hooks');
}

/** For `/bin/sh`, or Git Bash on Windows. It does nothing once `BAND_HOME` is gone. */
export function hookCommand(home: string): string {
  const launcher = `${shellPath(hooksFolder(home))}/band`;
  return `[ -x ${launcher} ] || ${DISCARD_INPUT}; ${launcher} notify`;
}

/** Whether Band wrote it, for any home. A `band notify` that the person wrote is theirs to keep. */
export function isNotifyCommand(command: string): boolean {
  return INSTALLED.test(command);
}

/** Brings the launcher and its script up to this build and this Node, which may be VS Code itself. */
export function writeLauncher(home: string): void {
  const script = readFileSync(new URL('notify.cjs', import.meta.url), 'utf8');
  const launcher = `#!/bin/sh
# Runs "band notify" for Claude Code's hooks. Band writes this file again whenever its server starts.
node=${shellPath(process.execPath)}
[ -x "$node" ] || node=$(command -v node) || ${DISCARD_INPUT}
unset NODE_OPTIONS NODE_EXTRA_CA_CERTS
export BAND_HOME=${shellPath(home)} ELECTRON_RUN_AS_NODE=1
"$node" "$BAND_HOME/hooks/notify.cjs" >/dev/null 2>&1
exit 0
`;
  replaceFile(join(hooksFolder(home), 'notify.cjs'), script);
  replaceFile(join(hooksFolder(home), 'band'), launcher, 0o700);
}

function shellPath(path: string): string {
  const slashed = path.replaceAll(sep, '/');
  return /^[\w/.:-]+$/.test(slashed) ? slashed : `'${slashed.replaceAll("'", "'\\''")}'`;
}
