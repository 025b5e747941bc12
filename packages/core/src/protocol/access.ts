/** Tokens, and the ways of signing in. */

import * as z from "zod";
import { SECOND } from "../model/duration.ts";
import { parseSelector } from "../model/selector.ts";
import { CountSchema, LabelsSchema, NameSchema, NoteSchema, rule, TimeSchema } from "./validate.ts";

/** A browser sends it with its cookie. Another site cannot, because the hub allows no cross-origin request. */
export const BROWSER_HEADER = "x-fleetstat-page";

export const ROLES = ["join", "viewer", "oncall", "admin"] as const;
/** Those that read the fleet. Each may do all that the ones before it may. */
export const READING_ROLES = ["viewer", "oncall", "admin"] as const;

/** An empty one is refused: it would select everything, and is most likely a variable that was not set. */
export const ViewerSelectorSchema = z
  .string()
  .max(2000)
  .check(rule((text) => (parseSelector(text).length === 0 ? "is empty; leave it out to select all" : undefined)));

/** What a token, or one of a person's groups, may do, and where. */
const GrantSchema = z.object({
  role: z.enum(READING_ROLES),
  selector: z.string().optional().describe("Absent for every cluster."),
  namespaceSelector: z.string().optional().describe("Absent for the whole of each cluster."),
});

const JoinTermsSchema = z.object({
  name: NameSchema.optional().describe("For a join token: the one name that it can enrol."),
  labels: LabelsSchema.optional().describe(
    "For a join token: labels that its clusters get, and that their agents cannot override.",
  ),
  replace: z
    .boolean()
    .optional()
    .describe("With `name`: it can take that name from a revoked cluster, or from one with another id."),
  forgetAfterMs: CountSchema.min(SECOND, "must be a second or more")
    .max(1e13)
    .optional()
    .describe("For a join token: its clusters are deleted once they have been Offline this long."),
});

export const TokenSchema = z.object({
  id: z.string(),
  role: z.enum(ROLES),
  description: z.string().optional(),
  person: z.string().optional().describe("Whose session it is, if it comes from signing in at the provider."),
  selector: z
    .string()
    .optional()
    .describe("The clusters that a viewer sees. A person with several grants has ` or ` between their selectors."),
  namespaceSelector: z.string().optional().describe("The namespaces that it sees in them, written the same way."),
  created: TimeSchema,
  createdBy: z.string().optional().describe("The person, or the token, that made it."),
  expires: TimeSchema.optional().describe("Absent when it never does."),
  lastUsed: TimeSchema.optional().describe("To the minute. Absent when no use is on record."),
  usesLeft: CountSchema.optional().describe("How many more clusters a join token can enrol."),
  lastRefusal: z
    .string()
    .optional()
    .describe("Why an agent with this join token was refused, if none has joined since."),
  ...JoinTermsSchema.shape,
});

export const TokenRequestSchema = z.strictObject({
  role: z.enum(ROLES),
  description: NoteSchema.optional(),
  selector: ViewerSelectorSchema.optional().describe(
    "For a viewer or oncall token: it sees only the clusters that match, by the labels that an operator or a join token set. Each key that it names must be among those.",
  ),
  namespaceSelector: ViewerSelectorSchema.optional().describe(
    "For a viewer or oncall token: it sees only the namespaces that match, and of their clusters only the name, labels, version and health.",
  ),
  ttlMs: CountSchema.max(1e13).optional().describe("0 never expires. A join token lasts 24 hours by default."),
  uses: z.int().min(1).max(1e9).optional().describe("For a join token: how many clusters it can enrol. 1 by default."),
  ...JoinTermsSchema.shape,
});

export const IssuedTokenSchema = TokenSchema.extend({
  token: z.string().describe("Shown only this once."),
  clusters: CountSchema.optional().describe("With a selector: how many clusters the token sees now."),
  namespaces: CountSchema.optional().describe("With a selector of namespaces: how many it sees now."),
  join: z
    .object({
      url: z.string().optional(),
      caPin: z.string().optional(),
      ca: z.string().optional().describe("The hub's own CA, in PEM."),
      hosts: z.array(z.string()).optional().describe("The names for which that CA vouches for the hub."),
      agentImage: z.string().optional(),
      chartVersion: z.string().optional().describe("Of the agent's chart that the hub serves."),
    })
    .optional()
    .describe("With a join token: how agents reach the hub."),
});

export const HubInfoSchema = z.object({
  version: z.string(),
  problems: z
    .array(z.string())
    .describe("What the hub itself cannot do now, such as publishing. A viewer with a selector gets none."),
  token: TokenSchema.describe("The caller's."),
  grants: z.array(GrantSchema).optional().describe("What the caller may do, and where. They add up."),
});

export const SignInSchema = z.union([z.strictObject({ token: z.string() }), z.strictObject({ code: z.string() })]);
export const SignInCodeSchema = z.object({ code: z.string() });

export const SignInMethodsSchema = z.object({
  sso: z.string().optional().describe("Where a browser goes to sign in at the provider. Absent when there is none."),
});

/** How the CLI, which started a sign-in with the verifier's SHA-256 as `challenge`, collects its token. */
export const TerminalSignInSchema = z.strictObject({ code: z.string(), verifier: z.string() });

export type Role = (typeof ROLES)[number];
export type Grant = z.infer<typeof GrantSchema>;
export type Token = z.infer<typeof TokenSchema>;
export type TokenRequest = z.infer<typeof TokenRequestSchema>;
export type IssuedToken = z.infer<typeof IssuedTokenSchema>;
export type HubInfo = z.infer<typeof HubInfoSchema>;
export type SignIn = z.infer<typeof SignInSchema>;
export type SignInMethods = z.infer<typeof SignInMethodsSchema>;
export type TerminalSignIn = z.infer<typeof TerminalSignInSchema>;
