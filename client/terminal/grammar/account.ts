/** The grammar of `band login` and `band logout`. */
import type { Command } from 'commander';

export function addAccount(_program: Command): void {}
