/** The way to the server that a window lends out. It may lead to a new connection each time. */
import type { ParamsOf, RequestType, ResultOf } from '../../../server/protocol/index.ts';

export type ServerRequest = <Type extends RequestType>(
  type: Type,
  params: ParamsOf<Type>,
) => Promise<ResultOf<Type>>;
