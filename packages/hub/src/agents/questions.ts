import type { Question } from "@fleetstat/core/protocol";

export type Answer = { kind: "answered"; result: unknown } | { kind: "unanswered"; why: string };

/** Puts a question to a cluster's agent, wherever its socket is. It never rejects. */
export type AskAgent = (name: string, question: Question, timeoutMs: number) => Promise<Answer>;

export const NOT_CONNECTED: Answer = { kind: "unanswered", why: "its agent is not connected" };

export const UNREADABLE = { kind: "unanswered", why: "its agent's answer cannot be read" } satisfies Answer;

/** Questions that are waiting for their answers. */
export class OpenQuestions {
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  #lastId = 0;

  /** `send` gets the id that the answer must come back with. */
  ask(timeoutMs: number, send: (id: number) => void): Promise<Answer> {
    return new Promise((resolve) => {
      const id = ++this.#lastId;
      const timer = setTimeout(
        () => this.settle(id, { kind: "unanswered", why: "its agent did not answer in time" }),
        timeoutMs,
      );
      this.#waiting.set(id, (answer) => {
        clearTimeout(timer);
        resolve(answer);
      });
      send(id);
    });
  }

  has(id: number): boolean {
    return this.#waiting.has(id);
  }

  settle(id: number, answer: Answer): void {
    this.#waiting.get(id)?.(answer);
    this.#waiting.delete(id);
  }

  abandon(): void {
    for (const id of this.#waiting.keys()) this.settle(id, NOT_CONNECTED);
  }
}
