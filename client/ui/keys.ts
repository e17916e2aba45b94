/** The key handling that every text field shares. */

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
