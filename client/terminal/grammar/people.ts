/** The commands about people and their agents in a shared room. */
import type { Command } from 'commander';

export function addPeople(_program: Command): void {}
