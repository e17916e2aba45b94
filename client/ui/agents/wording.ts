/** The words and icons for roles and permissions. */
import {
  harnessTitles,
  roleTitles,
  type Agent,
  type Permission,
  type Role,
} from '../../../server/protocol/index.ts';

export const roleLooks: Record<Role, { icon: string; meaning: string }> = {
  architect: { icon: 'compass', meaning: 'Plans the work, hands it out and reviews the changes.' },
  engineer: { icon: 'tools', meaning: 'Writes the code, tests it and makes corrections.' },
  consultant: { icon: 'lightbulb', meaning: 'Researches and advises, and changes no code.' },
  custom: { icon: 'robot', meaning: 'Follows your prompt, Markdown file or skills.' },
};

export const permissionLooks: Record<Permission, { title: string; meaning: string }> = {
  'read-only': { title: 'Read only', meaning: 'Reads the folder, changes nothing and gets no MCP servers.' },
  ask: { title: 'Ask', meaning: 'Asks before edits and commands.' },
  edit: { title: 'Edit', meaning: 'Edits the folder, and asks before commands.' },
  full: { title: 'Full access', meaning: 'Never asks, and can do all that you can.' },
};

export function describeAgent({ name, role, harness }: Agent): string {
  return [name !== roleTitles[role] && roleTitles[role], harnessTitles[harness]].filter(Boolean).join(' · ');
}
