/** Says why this window cannot host agents, and offers the way out. */
import type { VNode } from 'preact';
import type { Obstacle, WindowAction } from '../bridge.ts';
import { Button } from '../controls.tsx';
import type { Transport } from '../transport.ts';

const explanations: Record<Obstacle, { text: string; button: string; action: WindowAction }> = {
  'no-folder': {
    text: 'Agents work in a project folder. Open one to give them a task.',
    button: 'Open Folder',
    action: 'open-folder',
  },
  'multi-root': {
    text: 'This workspace has several folders, and a team works in exactly one. Open that folder on its own.',
    button: 'Open Folder',
    action: 'open-folder',
  },
  virtual: {
    text: 'This folder is not on a disk, so coding tools cannot reach it. Clone it, then open the clone.',
    button: 'Open Folder',
    action: 'open-folder',
  },
  untrusted: {
    text: 'Agents read this folder and run commands in it, so Band starts nothing until you trust it.',
    button: 'Manage Workspace Trust',
    action: 'manage-trust',
  },
};

export function BlockedScreen({ obstacle, transport }: { obstacle: Obstacle; transport: Transport }): VNode {
  const { text, button, action } = explanations[obstacle];
  return (
    <main class="welcome">
      <p>{text}</p>
      <Button primary onClick={() => transport.act(action)}>
        {button}
      </Button>
    </main>
  );
}
