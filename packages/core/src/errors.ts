/** A request that was understood and turned down. `reason` is for programs, `message` for people. */
export class Refusal extends Error {
  readonly reason: string;

  constructor(reason: RefusalReason | (string & {}), message: string) {
    super(message);
    this.reason = reason;
  }
}

/** Each reason that a hub gives, with the HTTP status that carries it. */
export const REFUSAL_STATUS = {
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
  Unavailable: 503,
} as const;

export type RefusalReason = keyof typeof REFUSAL_STATUS;

export function messageOf(error: unknown): string {
  // A host with several addresses fails with one error for each, and no message of its own.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** The code that Node.js or a database driver gave an error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
