/** The small scripts that run `band` on the editor's own runtime, so that it needs no Node. */

export interface LaunchTarget {
  /** Electron on a desktop, and Node in a remote window. */
  runtime: string;
  /** The extension's `dist/band.cjs`. */
  script: string;
}

const GONE = 'Band or VS Code was updated or removed. Reload the VS Code window, and try again.';

/** By file name. Windows gets both, because Git Bash does not find a batch file by its bare name. */
export function launchers(target: LaunchTarget, platform = process.platform): Record<string, string> {
  if (platform !== 'win32') return { band: shellScript(target) };
  const slashed = (path: string): string => path.replaceAll('\\', '/');
  return {
    band: shellScript({ runtime: slashed(target.runtime), script: slashed(target.script) }),
    'band.cmd': batchFile(target),
  };
}

function shellScript({ runtime, script }: LaunchTarget): string {
  const quoted = (path: string): string => `'${path.replaceAll("'", "'\\''")}'`;
  return `#!/bin/sh
# Band's extension writes this file whenever it starts.
set -- ${quoted(runtime)} ${quoted(script)} "$@"
[ -x "$1" ] && [ -f "$2" ] || { echo '${GONE}' >&2; exit 1; }
export ELECTRON_RUN_AS_NODE=1
exec "$@"
`;
}

function batchFile({ runtime, script }: LaunchTarget): string {
  const set = (name: string, path: string): string => `set "${name}=${path.replaceAll('%', '%%')}"`;
  const paths = [set('BAND_RUNTIME', runtime), set('BAND_SCRIPT', script)];
  return [
    '@echo off',
    "rem Band's extension writes this file whenever it starts.",
    'setlocal EnableExtensions DisableDelayedExpansion',
    ...(/[^ -~]/.test(runtime + script) ? readAsUtf8(paths) : paths),
    'if exist "%BAND_RUNTIME%" if exist "%BAND_SCRIPT%" goto run',
    `echo ${GONE} 1>&2`,
    'exit /b 1',
    ':run',
    'set "ELECTRON_RUN_AS_NODE=1"',
    // One line, because cmd goes on reading at its old offset, in a file that an update may have replaced.
    '"%BAND_RUNTIME%" "%BAND_SCRIPT%" %* & call exit /b %%errorlevel%%',
    '',
  ].join('\r\n');
}

/** cmd reads each line in the console's code page. Without `<nul`, chcp would swallow what is piped to `band`. */
function readAsUtf8(lines: string[]): string[] {
  const chcp = '%SystemRoot%\\System32\\chcp.com';
  return [
    `for /f "tokens=2 delims=:." %%p in ('${chcp} ^<nul') do set "BAND_CODE_PAGE=%%p"`,
    `${chcp} 65001 <nul >nul`,
    ...lines,
    `${chcp} %BAND_CODE_PAGE% <nul >nul`,
  ];
}
