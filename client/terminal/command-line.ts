/** Runs one command, and turns its failure into a message and an exit code. */
import { CommanderError } from 'commander';
import { errorMessage } from '../../server/protocol/refusal.ts';
import { exitCodeOf, exitCodes } from './exit-codes.ts';
import { warn } from './output.ts';
import { createProgram } from './program.ts';

export async function runCommandLine(): Promise<void> {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen enough, or the terminal was closed.
    if (error.code === 'EPIPE' || error.code === 'EIO') return;
    warn(`The output could not be written: ${error.message}`);
    process.exit(exitCodes.failed);
  });

  try {
    await createProgram().parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      // Commander has printed the help, the version or the mistake.
      process.exitCode = error.exitCode === 0 ? exitCodes.finished : exitCodes.refused;
    } else {
      warn(describeFailure(error));
      process.exitCode = exitCodeOf(error);
    }
  }
}

function describeFailure(error: unknown): string {
  const { code, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  if (code !== 'ENOENT' || syscall !== 'uv_cwd') return errorMessage(error);
  return 'The current folder has been deleted. Put it back and enter it again, or go to another folder.';
}
