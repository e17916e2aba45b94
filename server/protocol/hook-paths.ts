/** Where `band notify` leaves its reports. No imports, because that command runs around every tool call. */

/** Below `BAND_HOME`. Each `.json` file in it is one run's latest report, with the run's folder as `cwd`. */
export const RUN_REPORTS_PATH = 'hooks/runs';
