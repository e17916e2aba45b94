/** Keeps a tool's requests to Band away from the person's proxy. */
import type { Environment } from './coding-agent.ts';

/** A proxy could not reach the room tools, and would see their token. */
export function withLoopbackUnproxied(environment: Environment): Environment {
  if (!Object.keys(environment).some((name) => /^(https?|all)_proxy$/i.test(name))) return environment;
  const exempt = [environment.NO_PROXY ?? environment.no_proxy, '127.0.0.1'].filter(Boolean).join(',');
  return { ...environment, NO_PROXY: exempt, no_proxy: exempt };
}
