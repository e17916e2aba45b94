/** The status bar item, and the badge on Band's icon. */
import * as vscode from 'vscode';
import type { ServerConnection } from './connection.ts';
import { OutsideRuns } from './outside-runs.ts';
import type { RoomList } from './room-list.ts';
import { summarizeRooms } from './room-summary.ts';
import type { Sidebar } from './sidebar.ts';

/** A webview can carry a badge only once it has been opened, so a tree view that never shows carries it. */
const BADGE_VIEW = 'band.badge';
const CLICK_COMMAND = 'band.followStatus';

const labels = {
  'needs-you': { icon: 'bell-dot', text: 'Band: Needs you' },
  'needs-attention': { icon: 'bell-dot', text: 'Band: Needs attention' },
  working: { icon: 'loading~spin', text: 'Band: Working' },
  quiet: { icon: 'organization', text: 'Band' },
  connecting: { icon: 'loading~spin', text: 'Band: Connecting' },
  disconnected: { icon: 'debug-disconnect', text: 'Band: Disconnected' },
};

export function showStatus(
  connection: ServerConnection,
  rooms: RoomList,
  sidebar: Sidebar,
): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('band.status', vscode.StatusBarAlignment.Left);
  item.name = 'Band';
  item.command = CLICK_COMMAND;
  const badgeView = vscode.window.createTreeView<vscode.TreeItem>(BADGE_VIEW, {
    treeDataProvider: { getChildren: () => [], getTreeItem: (element) => element },
  });

  const runs = new OutsideRuns(connection);

  const refresh = (): void => {
    const { link } = connection;
    const { status, badge, tooltip } = summarizeRooms(rooms.here(), runs.here);
    badgeView.badge = badge > 0 ? { value: badge, tooltip } : undefined;
    if (link.state === 'blocked' || !connection.inUse) return item.hide();

    const shown = link.state === 'connected' ? status : link.state;
    const { icon, text } = labels[shown];
    item.text = `$(${icon}) ${text}`;
    item.accessibilityInformation = { label: text, role: 'button' };
    if (link.state === 'disconnected') item.tooltip = `${link.message} Click to reconnect.`;
    else item.tooltip = link.state === 'connected' ? tooltip : undefined;
    const isUrgent = shown === 'needs-you' || shown === 'needs-attention';
    item.backgroundColor = isUrgent ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  };

  const follow = (): Promise<void> => {
    if (connection.link.state === 'disconnected') return connection.connect();
    const { roomId } = summarizeRooms(rooms.here(), runs.here);
    if (roomId !== undefined) return sidebar.reveal({ target: 'room', roomId });
    return runs.here.length > 0 ? sidebar.reveal({ target: 'chats' }) : sidebar.open();
  };

  return vscode.Disposable.from(
    item,
    badgeView,
    runs,
    rooms.onDidChange(refresh),
    runs.onDidChange(refresh),
    vscode.commands.registerCommand(CLICK_COMMAND, follow),
  );
}
