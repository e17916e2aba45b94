/** The grammar of `band trust`. */
import type { Command } from 'commander';

export function addTrust(_program: Command): void {}
