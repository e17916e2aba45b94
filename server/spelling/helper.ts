/** The spelling helper's entry. The system's checker must have a main thread, and may crash or hang on it. */
import { Worker } from 'node:worker_threads';
import { loadSpellChecker } from '../../native/spelling.ts';
import { errorMessage } from '../protocol/refusal.ts';
import { dictionaryLanguages } from './languages.ts';
import type { Greeting, Question } from './messages.ts';

/** A main thread that hangs in the checker would never hear that the server has gone. */
const WATCHDOG = `
  const { workerData: server } = require('node:worker_threads');
  setInterval(() => process.ppid === server || process.kill(process.pid, 'SIGKILL'), 1000);
`;

function tell(message: Greeting | string[]): void {
  process.send?.(message);
}

process.on('disconnect', () => process.exit());
new Worker(WATCHDOG, { eval: true, workerData: process.ppid }).unref();

try {
  const checker = loadSpellChecker(dictionaryLanguages(process.env));
  process.on('message', (question: Question) => {
    if ('check' in question) tell(question.check.filter((word) => !checker.isCorrect(word)));
    else tell(checker.suggest(question.suggest));
  });
  tell({ language: checker.language });
} catch (error) {
  tell({ unavailable: errorMessage(error) });
}
