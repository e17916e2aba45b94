/** Runs what a control asks for, one thing at a time, and keeps the reason when it fails. */
import { useSignal } from '@preact/signals';
import { errorMessage } from '../../server/protocol/index.ts';

export interface Action {
  running: boolean;
  problem: string | null;
  run(work: () => Promise<unknown>): void;
  forgetProblem(): void;
}

export function useAction(): Action {
  const running = useSignal(false);
  const problem = useSignal<string | null>(null);
  return {
    running: running.value,
    problem: problem.value,
    run(work) {
      if (running.value) return;
      running.value = true;
      problem.value = null;
      void work()
        .catch((error: unknown) => (problem.value = errorMessage(error)))
        .finally(() => (running.value = false));
    },
    forgetProblem: () => (problem.value = null),
  };
}
