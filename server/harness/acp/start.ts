/** Launches an ACP tool and greets it, again if another of its processes got in the way. */
import type { InitializeResponse } from '@agentclientprotocol/sdk';
import { Connection } from './connection.ts';
import type { Driver, LaunchOptions, Profile } from './profile.ts';

/** One process wins each round, and the work that they race for is done once. */
const tries = 4;

/** `onLaunch` gets each process before it is greeted. The caller must end the last one, whatever happens. */
export async function startTool<OwnDriver extends Driver>(
  profile: Profile<OwnDriver>,
  options: LaunchOptions,
  onLaunch: (connection: Connection<OwnDriver>) => void,
): Promise<{ connection: Connection<OwnDriver>; greeting: InitializeResponse }> {
  for (let attempt = 1; ; attempt++) {
    const connection = await Connection.launch(profile, options);
    onLaunch(connection);
    try {
      return { connection, greeting: await connection.initialize() };
    } catch (error) {
      if (attempt === tries || !connection.hasLostRace) throw error;
      await connection.end();
    }
  }
}
