/** Type-checks each runtime's source with only the globals that it really has. */
import { execFileSync } from 'node:child_process';

for (const project of ['.', 'server/protocol', 'client/ui']) {
  try {
    execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', project], { stdio: 'inherit' });
  } catch {
    process.exitCode = 1;
  }
}
