/** Tells `band doctor` whether spelling can be checked here, by trying a helper of its own. */
import { errorMessage } from '../protocol/index.ts';
import { helperDefaults, HelperProcess, type HelperOptions } from './helper-process.ts';

export interface SpellingStatus {
  available: boolean;
  detail: string;
}

/** Never rejects, and the helper is gone when it resolves. */
export async function spellingStatus(options: HelperOptions = helperDefaults): Promise<SpellingStatus> {
  try {
    const helper = new HelperProcess(options);
    const greeting = await helper.greeting;
    helper.stop();
    await helper.gone;
    if (!greeting) return { available: false, detail: `The spelling helper ${helper.ending?.detail}.` };
    if ('unavailable' in greeting) return { available: false, detail: greeting.unavailable };
    return { available: true, detail: `The dictionary is ${greeting.language}.` };
  } catch (error) {
    return { available: false, detail: `The spelling helper could not start: ${errorMessage(error)}` };
  }
}
