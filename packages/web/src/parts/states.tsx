import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef } from "react";

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Starts with a capital, unless its first word is a name such as `requests.cpu`. */
export const sentence = (text: string): string =>
  text.replace(/^[a-z](?=[a-z]*(?:[ ,;]|$))/, (letter) => letter.toUpperCase());

export function Failure({ error }: { error: Error | string | null | undefined }): ReactNode {
  return (
    error && (
      <p className="failure" role="alert">
        {sentence(typeof error === "string" ? error : error.message)}
      </p>
    )
  );
}

/** While reads fail the last answer stays, under the banner that says so. The answer to an earlier question does not. */
export function Loaded<Answer>({
  query: { data, error, failureReason, isPlaceholderData },
  children,
}: {
  query: UseQueryResult<Answer>;
  children(answer: Answer): ReactNode;
}): ReactNode {
  if (error) return <Failure error={error} />;
  if (failureReason && (data === undefined || isPlaceholderData))
    return <Empty title="Not loaded yet">{sentence(failureReason.message)}. Trying again…</Empty>;
  if (data === undefined) {
    return (
      <p className="empty" role="status">
        Loading…
      </p>
    );
  }
  return (
    <div className="loaded" aria-busy={isPlaceholderData}>
      {children(data)}
    </div>
  );
}

/** Takes the focus when its page opens, so that a keyboard or a screen reader starts there. */
export function Title({ children }: { children: string }): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${children} · fleetstat`;
    heading.current?.focus({ preventScroll: true });
  }, [children]);
  return (
    <h1 ref={heading} tabIndex={-1}>
      {children}
    </h1>
  );
}

interface PanelProps {
  title: string;
  /** For a link that leads to it. */
  id?: string;
  tools?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, id, tools, children }: PanelProps): ReactNode {
  return (
    <section id={id} className="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools && <div className="tools">{tools}</div>}
      </header>
      {children}
    </section>
  );
}
