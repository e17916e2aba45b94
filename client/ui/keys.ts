/** The key handling that text fields and lists share. */

type KeyPress = Pick<KeyboardEvent, 'key' | 'keyCode' | 'isComposing' | 'shiftKey' | 'preventDefault'>;

/** Enter submits and Escape cancels, unless the key belongs to an input method. */
export function fieldKeys(submit: () => void, cancel?: () => void): (event: KeyPress) => void {
  return (event) => {
    // Safari ends the composition before the key that confirms it arrives, and marks that key with 229.
    if (event.isComposing || event.keyCode === 229) return;
    const handle = event.key === 'Escape' ? cancel : event.key === 'Enter' && !event.shiftKey && submit;
    if (!handle) return;
    event.preventDefault();
    handle();
  };
}

/** Where an arrow, Home or End leads in a list that wraps. Undefined for any other key. */
export function indexAfterKey(key: string, current: number, count: number): number | undefined {
  if (key === 'ArrowDown') return (current + 1) % count;
  if (key === 'ArrowUp') return (current < 1 ? count : current) - 1;
  if (key === 'Home') return 0;
  return key === 'End' ? count - 1 : undefined;
}
