import { own } from "../model/json.ts";

/** A request that was understood and turned down. `reason` is for programs, `message` for people. */
export class Refusal extends Error {
  readonly reason: string;

  constructor(reason: RefusalReason | (string & {}), message: string) {
    super(message);
    this.reason = reason;
  }
}

/** Each reason that a hub gives, with the HTTP status that carries it. */
const REFUSAL_STATUS = {
  Invalid: 400,
  UnsupportedProtocol: 400,
  Unauthorized: 401,
  TokenExpired: 401,
  TokenUsedUp: 401,
  Forbidden: 403,
  Revoked: 403,
  NotFound: 404,
  NameTaken: 409,
  IdentityMismatch: 409,
  AlreadyConnected: 409,
  Superseded: 409,
  TooLarge: 413,
  RateLimited: 429,
  Internal: 500,
  ReceiverFailed: 502,
  Unavailable: 503,
} as const;

export type RefusalReason = keyof typeof REFUSAL_STATUS;

export function httpStatusOf({ reason }: Refusal): number {
  return own<number>(REFUSAL_STATUS, reason) ?? 500;
}
