/** The hub's configuration file, once its `…File` keys have been read. No message here quotes a URL or a secret. */

import { oneOf, PROVIDERS, parseDay, parseDuration, parseSelector, SEVERITIES } from "@fleetstat/core/model";
import { NameSchema, parsedWith, READING_ROLES, rule, ViewerSelectorSchema } from "@fleetstat/core/protocol";
import { isLoopback } from "@fleetstat/runtime";
import * as z from "zod";
import { WrittenPricesSchema } from "./prices.ts";

/** The keys that can be given as a path instead, with `File` after them. */
export const SECRET_KEYS = ["url", "urls", "secret", "clientSecret"];

const TextSchema = z.string().trim().min(1, "is empty");

const UrlSchema = TextSchema.refine(
  (text) => /^https?:\/\/\S+$/i.test(text) && URL.canParse(text),
  "is not an http:// or https:// address",
);

const SigningSecretSchema = TextSchema.refine(
  (text) => /^whsec_[A-Za-z0-9+/]{32,86}={0,2}$/.test(text),
  "must be whsec_ and the base64 of 24 to 64 bytes; make one with `echo whsec_$(openssl rand -base64 32)`",
);

/** A list, or text with spaces or line ends between its items. */
function wordsOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  const split = (value: unknown): unknown => (typeof value === "string" ? value.trim().split(/\s+/) : value);
  return z.preprocess(split, z.array(item).min(1, "is empty"));
}

/** A key with nothing under it, as when all of that is commented out. */
function section<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  return z.preprocess((value) => (value === "" || value === "null" || value === "~" ? undefined : value), schema);
}

/** A key with nothing after it must not pass for one that selects everything. */
const ScopeSelectorSchema = ViewerSelectorSchema.refine(
  (text) => text !== "null",
  "is empty; leave it out to select all",
);

const ReceiverSchema = z
  .strictObject({
    name: NameSchema,
    selector: section(parsedWith(parseSelector).prefault("")),
    namespaceSelector: ScopeSelectorSchema.transform(parseSelector).optional(),
    severity: parsedWith((text) => oneOf(SEVERITIES, text)).prefault("warning"),
    after: parsedWith(parseDuration).prefault("1m"),
    alertmanager: z.strictObject({ urls: wordsOf(UrlSchema) }).optional(),
    slack: z.strictObject({ url: UrlSchema }).optional(),
    webhook: z.strictObject({ url: UrlSchema, secret: SigningSecretSchema }).optional(),
  })
  .transform(({ after: afterMs, alertmanager, slack, webhook, ...route }, context) => {
    const [destination, another] = [
      alertmanager && ({ kind: "alertmanager", ...alertmanager } as const),
      slack && ({ kind: "slack", ...slack } as const),
      webhook && ({ kind: "webhook", ...webhook } as const),
    ].filter((each) => each !== undefined);
    if (destination && !another) return { ...route, afterMs, destination };
    context.addIssue("needs exactly one of alertmanager, slack and webhook");
    return z.NEVER;
  });

const ReceiversSchema = z.array(ReceiverSchema).superRefine((receivers, context) => {
  const index = receivers.findIndex(({ name }, at) => receivers.findIndex((other) => other.name === name) < at);
  if (index >= 0)
    context.addIssue({ code: "custom", path: [index, "name"], message: "is taken by an earlier receiver" });
});

const GrantSchema = z
  .strictObject({
    group: TextSchema,
    role: z.enum(READING_ROLES),
    selector: ScopeSelectorSchema.optional(),
    namespaceSelector: ScopeSelectorSchema.optional(),
  })
  .superRefine((grant, context) => {
    const key = (["selector", "namespaceSelector"] as const).find((name) => grant[name] !== undefined);
    if (key && grant.role === "admin")
      context.addIssue({ code: "custom", path: [key], message: "is only for viewers and oncall; an admin sees all" });
  });

function issuerError(text: string): string | undefined {
  const { protocol, hostname } = new URL(text);
  return protocol === "https:" || isLoopback(hostname) ? undefined : "must be an https:// address";
}

const SignInSchema = z.strictObject({
  issuer: UrlSchema.pipe(z.string().check(rule(issuerError))),
  clientId: TextSchema,
  clientSecret: TextSchema.optional(),
  scopes: wordsOf(TextSchema).optional(),
  groupsClaim: TextSchema.default("groups"),
  grants: z.array(GrantSchema).min(1, "is empty, so nobody could sign in"),
});

/** Helm reads an unquoted 1.30 as a number, and writes 1.3. */
const DatesSchema = z.record(z.string(), TextSchema.check(rule((text) => void parseDay(text)))).check(
  rule((dates) => {
    const odd = Object.keys(dates).find((minor) => !/^1\.\d{2,3}$/.test(minor));
    return (
      odd && `has ${JSON.stringify(odd.slice(0, 40))}, which is not a minor version; write one in quotes, as "1.30"`
    );
  }),
);

const SupportEndsSchema = z.strictObject(Object.fromEntries(PROVIDERS.map((name) => [name, DatesSchema.optional()])));

export const ConfigSchema = z.strictObject({
  notify: section(ReceiversSchema.default([])),
  signIn: section(SignInSchema.optional()),
  prices: section(WrittenPricesSchema.optional()),
  supportEnds: section(SupportEndsSchema.optional()),
});

export type Config = z.infer<typeof ConfigSchema>;
export type Receiver = z.infer<typeof ReceiverSchema>;
export type SignInConfig = z.infer<typeof SignInSchema>;
export type GroupGrant = z.infer<typeof GrantSchema>;
