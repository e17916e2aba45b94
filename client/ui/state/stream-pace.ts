/** Times the drawing of streamed text, so that it never stands between a key and its paint. */

/** The person counts as typing for this long after a key, and streamed text waits no longer. */
const TYPING_MS = 300;
const FRAME_MS = 17;

let typingTimer: ReturnType<typeof setTimeout> | undefined;
const waiting: (() => void)[] = [];

/** In the next frame; or, while the person types, just after their next key is painted. */
export function whenFreeToDraw(draw: () => void): void {
  if (typingTimer === undefined) requestAnimationFrame(draw);
  else waiting.push(draw);
}

export function noteKey(): void {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => {
    typingTimer = undefined;
    drawWaiting();
  }, TYPING_MS);
  requestAnimationFrame(() => setTimeout(drawWaiting, FRAME_MS));
}

function drawWaiting(): void {
  for (const draw of waiting.splice(0)) draw();
}
