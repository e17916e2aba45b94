/** Alerts in a corner of the page, for a browser. */
import type { VNode } from 'preact';
import { Button, Icon, IconButton } from '../controls.tsx';
import type { Alerts } from '../state/alerts.ts';
import '../styles/overlays.css';
import { withoutCommands } from '../text/without-commands.ts';

export function Toasts({ alerts }: { alerts: Alerts }): VNode {
  return (
    <div class="toasts" aria-live="polite">
      {alerts.shown.value.map((alert) => (
        <div key={`${alert.type} ${alert.roomId}`} class="toast" role="group" aria-label="Notification">
          <Icon name={alert.type === 'mention' ? 'info' : 'warning'} />
          <p class="plain">{alert.type === 'attention' ? withoutCommands(alert.text) : alert.text}</p>
          <Button primary onClick={() => alerts.open(alert)}>
            Open
          </Button>
          <IconButton icon="close" label="Dismiss" onClick={() => alerts.dismiss(alert)} />
        </div>
      ))}
    </div>
  );
}
