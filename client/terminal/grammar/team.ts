import type { Command } from 'commander';

export function addTeam(_program: Command): void {}
