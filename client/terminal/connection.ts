/** Connects one command to the server for as long as it runs. */
import { type BandClient, connect, type ConnectOptions, type ServerStatus } from '../sdk/index.ts';
import { warn } from './output.ts';

export async function withServer<Result>(
  use: (client: BandClient) => Promise<Result>,
  options?: ConnectOptions,
): Promise<Result> {
  const client = await connect({ name: 'band', onOutdated: warnOutdated, ...options });
  try {
    return await use(client);
  } finally {
    client.close();
  }
}

export function warnOutdated({ build }: ServerStatus): void {
  warn(
    `An older server (${build.version}) is busy, so it is used as it is. ` +
      'To change to this version now, run "band server stop", which stops its agents.',
  );
}
