/** Where Claude Code keeps the person's own files. */
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { CodingAgentOptions } from '../coding-agent.ts';

type WithEnvironment = Pick<CodingAgentOptions, 'environment'>;

export function homeOf({ environment }: WithEnvironment): string {
  return (process.platform === 'win32' ? environment.USERPROFILE : environment.HOME) || homedir();
}

export function configFolderOf(agent: WithEnvironment): string {
  return agent.environment.CLAUDE_CONFIG_DIR || join(homeOf(agent), '.claude');
}

/** It records, among much else, which folders the person has trusted. */
export function stateFileOf(agent: WithEnvironment): string {
  return join(agent.environment.CLAUDE_CONFIG_DIR || homeOf(agent), '.claude.json');
}
