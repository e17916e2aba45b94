/** When a room pauses because its agents only talk. Our hub counts the hops; for any other, its client does. */
export const DEFAULT_MAX_IDLE_HOPS = 8;
/** How many times as many hops may pass with no change to files or tasks. */
export const NO_PROGRESS_FACTOR = 4;
