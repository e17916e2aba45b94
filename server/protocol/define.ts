/** Declares a protocol message once, for both ends: its method, and schemas that are also its types. */
import type * as z from 'zod';

export interface RequestType<Params extends z.ZodType = z.ZodType, Result extends z.ZodType = z.ZodType> {
  method: string;
  params: Params;
  result: Result;
}

export interface NotificationType<Params extends z.ZodType = z.ZodType> {
  method: string;
  params: Params;
}

/** Parameters as the sender writes them, before defaults. */
export type ParamsOf<Type extends NotificationType> = z.input<Type['params']>;
/** Parameters as the receiver gets them, after checking. */
export type CheckedParamsOf<Type extends NotificationType> = z.output<Type['params']>;
export type ResultOf<Type extends RequestType> = z.output<Type['result']>;

export function defineRequest<Params extends z.ZodType, Result extends z.ZodType>(
  method: string,
  params: Params,
  result: Result,
): RequestType<Params, Result> {
  return { method, params, result };
}

export function defineNotification<Params extends z.ZodType>(
  method: string,
  params: Params,
): NotificationType<Params> {
  return { method, params };
}
