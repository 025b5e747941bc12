/** What agent and hub say to each other. docs/api.md tells the story. */

import * as z from "zod";
import { isObject, type JsonObject } from "../model/json.ts";
import type { Application } from "./fit.ts";
import type { Load } from "./peak.ts";
import { Refusal } from "./refusal.ts";
import type { SizeQuestion } from "./size.ts";
import type { UpgradeQuestion } from "./upgrade.ts";
import { CountSchema, LabelsSchema, NameSchema } from "./validate.ts";
import type { WhatIf } from "./whatif.ts";

export const PROTOCOL_VERSION = 1;
export const ENROL_PATH = "agent/enrol";
export const CONNECT_PATH = "agent/connect";
export const AGENT_CHART_PATH = "charts/fleetstat-agent.tgz";

/** The subject of the CA that a hub makes for itself. */
export const HUB_CA_NAME = "fleetstat hub CA";
export const CREDENTIAL = /^fsa_[\w-]{43}$/;
/** How many of its credentials an agent keeps and presents, newest first. */
export const MAX_CREDENTIALS = 8;

export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;
export const MAX_MESSAGE_DEPTH = 16;
export const MAX_REPORTS_PER_SECOND = 10;

const TagSchema = z.string().regex(/^[\w.:-]{1,128}$/);
const DocumentSchema = z.custom<JsonObject>(isObject, "expected an object");

export const EnrolmentSchema = z.object({
  name: NameSchema,
  clusterId: TagSchema,
  credential: z.string().regex(CREDENTIAL, "expected fsa_ and 32 random bytes in base64url"),
});

export const HelloSchema = z.object({
  type: z.literal("hello"),
  protocol: z.int().min(1),
  name: NameSchema,
  clusterId: TagSchema,
  /** New for each agent process: it tells a reconnect from a second agent. */
  instance: TagSchema,
  labels: LabelsSchema,
  /** The questions that it understands besides `checkIn` and `alive`. An agent that names none is told to upgrade. */
  answers: z.array(TagSchema).max(32).optional(),
});

export const AgentMessageSchema = z.discriminatedUnion("type", [
  HelloSchema,
  z.object({ type: z.literal("status"), digest: TagSchema, status: DocumentSchema }),
  z.object({ type: z.literal("patch"), digest: TagSchema, base: CountSchema, patch: DocumentSchema }),
  z.object({ type: z.literal("unchanged"), revision: CountSchema }),
  z.object({ type: z.literal("tooLarge") }),
  z.object({ type: z.literal("reading"), message: z.string() }),
  z.object({
    type: z.literal("answer"),
    id: CountSchema,
    result: z.unknown().optional(),
    error: z.string().optional(),
  }),
]);

export const RefusalSchema = z.object({ reason: z.string(), message: z.string() });

export const HubMessageSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("welcome"),
    protocol: z.int(),
    revision: CountSchema,
    /** The digest that came with the stored document. Absent when the hub has none. */
    digest: z.string().optional(),
    /** The hub pings three times in this period. A socket that is silent for all of it is dead. */
    deadlineMs: z.int().positive(),
    /** The notes that it takes in place of a report. */
    accepts: z.array(z.string()).optional(),
  }),
  z.object({ type: z.literal("stored"), revision: CountSchema }),
  z.object({ type: z.literal("outOfStep") }),
  z.object({ type: z.literal("rotate") }),
  RefusalSchema.extend({ type: z.literal("notStored") }),
  RefusalSchema.extend({ type: z.literal("refused") }),
  z.object({ type: z.literal("ask"), id: CountSchema, question: z.string(), details: z.unknown().optional() }),
  z.object({ type: z.literal("cancel"), id: CountSchema }),
]);

export type Enrolment = z.infer<typeof EnrolmentSchema>;
export type Hello = z.infer<typeof HelloSchema>;
export type AgentMessage = z.infer<typeof AgentMessageSchema>;
export type HubMessage = z.infer<typeof HubMessageSchema>;
export type Report = Extract<AgentMessage, { type: "status" | "patch" }>;
/** What an agent says in place of a report. It gets no receipt. */
export type CheckInNote = Extract<AgentMessage, { type: "unchanged" | "tooLarge" | "reading" }>;
export type Welcome = Extract<HubMessage, { type: "welcome" }>;
export type Receipt = Extract<HubMessage, { type: "stored" | "outOfStep" | "notStored" }>;

/** What a hub can ask of an agent. */
export type Question =
  | { question: "checkIn" | "alive" }
  | { question: "planFit"; details: Application }
  | { question: "planWhatIf"; details: WhatIf }
  | { question: "planPeak"; details: Load }
  | { question: "planSize"; details: SizeQuestion }
  | { question: "planUpgrade"; details: UpgradeQuestion };

/** Parses a message's text, within the limits that keep later recursion and key lookups safe. */
export function parseMessage(text: string): unknown {
  let message: unknown;
  try {
    message = JSON.parse(text);
  } catch {
    throw new Refusal("Invalid", "the message is not JSON");
  }
  checkNesting(message, MAX_MESSAGE_DEPTH);
  return message;
}

function checkNesting(value: unknown, depthLeft: number): void {
  if (typeof value !== "object" || value === null) return;
  if (depthLeft === 0) throw new Refusal("TooLarge", `the message is nested past the limit of ${MAX_MESSAGE_DEPTH}`);
  // No Kubernetes name can be this, and schemas pass over it unchecked.
  if (Object.hasOwn(value, "__proto__")) throw new Refusal("Invalid", "the message has a key named __proto__");
  for (const key in value) checkNesting((value as JsonObject)[key], depthLeft - 1);
}
