/** Band's advisory locks. Each is a pair of numbers, and the first keeps it apart from other programs' locks. */
const BAND = 0x62616e64;

export const MIGRATION_LOCK = `${BAND}, 1`;
export const WRITERS_LOCK = `${BAND}, 2`;

/** The second number is a replica's id. It holds that lock for as long as it listens. */
export const REPLICA_LOCKS = BAND + 1;
