// Calls to the daemon, as signals that follow their inputs.
import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { batch, effect, type ReadonlySignal, signal } from "@preact/signals";
import { AssayService } from "#generated/assay/v1/assay_pb";
import { IngestionService } from "#generated/ingestion/v1/ingestion_pb";
import { stored } from "./storage";

const DEADLINE_MS = 35_000; // Past the daemon's own, whose error says more.
const PATIENCE_MS = 3_000;
const RETRY_MS = 2_000;

/** Forgotten when the tab closes. */
export const token = stored("token", "sessionStorage");

const transport = createConnectTransport({
  baseUrl: new URL(".", location.href).href, // A proxy may serve the page below a path.
  useBinaryFormat: true,
  defaultTimeoutMs: DEADLINE_MS,
  interceptors: [
    (next) => (request) => {
      if (token.value) request.header.set("Authorization", `Bearer ${token.value}`);
      return next(request);
    },
  ],
});

export const assay = createClient(AssayService, transport);
export const ingestion = createClient(IngestionService, transport);

export interface Failure {
  cause: "daemon" | "source" | "token" | "request" | "delay";
  message: string;
}

function failureOf(reason: unknown): Failure {
  const { code, rawMessage: message, metadata } = ConnectError.from(reason);
  // The daemon's errors are JSON. Anything else comes from the network, or from a proxy.
  if (metadata.get("Content-Type") !== "application/json") return { cause: "daemon", message };
  if (code === Code.Unauthenticated) return { cause: "token", message };
  const isSource = [Code.Unavailable, Code.DeadlineExceeded, Code.FailedPrecondition].includes(
    code,
  );
  return { cause: isSource ? "source" : "request", message };
}

export interface Question<T> {
  /** While this stays the same, the last answer stays on show until the next arrives. */
  about: string;
  ask: (options: { signal: AbortSignal }) => Promise<T>;
}

export interface Query<T> {
  answer: ReadonlySignal<T | undefined>;
  failure: ReadonlySignal<Failure | undefined>;
  isPending: ReadonlySignal<boolean>;
}

const round = signal(0);

/** Asks every question again. */
export function refresh(): void {
  round.value++;
}

/**
 * Asks again whenever a signal that `pose` reads has changed and `delayMs` has passed, cancelling
 * the call before. It keeps trying while the daemon or the source is down.
 */
export function query<T>(pose: () => Question<T> | undefined, delayMs = 0): Query<T> {
  const answer = signal<T>();
  const failure = signal<Failure>();
  const isPending = signal(false);
  let subject: string | undefined;

  const settle = (value?: T, fault?: Failure): void =>
    batch(() => {
      answer.value = value;
      failure.value = fault;
      isPending.value = false;
    });

  effect(() => {
    void round.value;
    const question = pose();
    const about = question && `${token.value} ${question.about}`; // A refusal was of the old token.
    const isNew = about !== subject;
    subject = about;
    if (isNew) settle();
    if (!question) return;

    const caller = new AbortController();
    const attempt = async (): Promise<void> => {
      try {
        const value = await question.ask({ signal: caller.signal });
        if (!caller.signal.aborted) settle(value);
      } catch (reason) {
        if (caller.signal.aborted) return;
        const fault = failureOf(reason);
        settle(answer.value, fault);
        if (fault.cause === "daemon" || fault.cause === "source")
          timer = setTimeout(attempt, RETRY_MS);
      }
    };
    let timer = setTimeout(attempt, isNew ? 0 : delayMs);
    const impatience = setTimeout(() => {
      if (isPending.value) failure.value ??= { cause: "delay", message: "No answer has come yet." };
    }, PATIENCE_MS);
    isPending.value = true;
    return () => {
      clearTimeout(impatience);
      clearTimeout(timer);
      caller.abort();
    };
  });
  return { answer, failure, isPending };
}
