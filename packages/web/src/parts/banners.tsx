import type { ReactNode } from "react";
import type { Doubt } from "../data/live.ts";
import { Age } from "./marks.tsx";
import { sentence } from "./states.tsx";

export function DoubtBanner({ doubt }: { doubt: Doubt }): ReactNode {
  const age = <Age time={doubt.since} />;
  if (doubt.kind === "behind") {
    return (
      <p className="banner" role="status">
        <strong>Catching up.</strong> What you see is from {age}.
      </p>
    );
  }
  return (
    <p className="banner" role="alert">
      <strong>{doubt.kind === "lost" ? "The hub was lost." : "Reads from the hub are failing."}</strong>{" "}
      {sentence(doubt.cause)}. What you see is from {age}. Trying again…
    </p>
  );
}

interface ErrorBannerProps {
  title: string;
  error: Error | null;
  onDismiss(): void;
}

export function ErrorBanner({ title, error, onDismiss }: ErrorBannerProps): ReactNode {
  return (
    error && (
      <p className="banner" role="alert">
        <strong>{title}</strong> {sentence(error.message)}.{" "}
        <button type="button" onClick={() => onDismiss()}>
          Dismiss
        </button>
      </p>
    )
  );
}
