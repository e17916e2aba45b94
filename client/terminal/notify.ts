/** `band notify`: runs the script that the installed hooks run, which ends the process. */
import { createRequire } from 'node:module';
import { bandHome } from '../sdk/home.ts';

/** `bundle` is the address of `dist/band.cjs`. */
export function notify(bundle: string): void {
  try {
    process.env.BAND_HOME = bandHome();
    createRequire(bundle)('./server/notify.cjs');
  } catch {
    // Claude Code would show any failure to the person, at every tool call.
  }
}
