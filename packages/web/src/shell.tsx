/** The frame around every page of someone who is signed in. */

import type { Grant, HubInfo } from "@fleetstat/core/protocol";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { DoubtContext, useFollowing } from "./data/live.ts";
import { usePath } from "./data/location.ts";
import { client } from "./data/queries.ts";
import { ReaderContext, readerOf } from "./data/reader.ts";
import { DoubtBanner, ErrorBanner } from "./parts/banners.tsx";
import { Navigation, PageAt } from "./sections.tsx";

interface ShellProps {
  hub: HubInfo;
  /** Why a sign-in link that was opened in this tab did not work. */
  linkError: Error | null;
  onDismiss(): void;
}

export function Shell({ hub, linkError, onDismiss }: ShellProps): ReactNode {
  const path = usePath();
  const doubt = useFollowing();
  const reader = readerOf(hub);
  // A reload is the surest way to leave nothing of the fleet in the page.
  const signOut = useMutation({ mutationFn: () => client.signOut(), onSuccess: () => location.reload() });
  useEffect(() => {
    addEventListener("keydown", focusFilterOnSlash);
    return () => removeEventListener("keydown", focusFilterOnSlash);
  }, []);

  return (
    <DoubtContext value={doubt}>
      <ReaderContext value={reader}>
        <header className="top">
          <a className="brand" href="#/">
            <img src="icon.svg" alt="" width={22} height={22} />
            fleetstat
          </a>
          <Navigation path={path} />
          <div className="actions">
            <Identity hub={hub} />
            {reader.isAdmin && (
              <a className="button" href="#/add">
                Add a cluster
              </a>
            )}
            <button type="button" className="quiet" disabled={signOut.isPending} onClick={() => signOut.mutate()}>
              {signOut.isPending ? "Signing out…" : "Sign out"}
            </button>
          </div>
        </header>
        <div className="banners">
          {doubt && <DoubtBanner doubt={doubt} />}
          <ErrorBanner title="You are still signed in." error={signOut.error} onDismiss={signOut.reset} />
          <ErrorBanner title="You are signed in as before." error={linkError} onDismiss={onDismiss} />
          {!doubt &&
            hub.problems.map((problem) => (
              <p key={problem} className="banner" role="status">
                The hub {problem}
              </p>
            ))}
        </div>
        <main key={path} className={doubt && "doubtful"}>
          <PageAt path={path} />
        </main>
      </ReaderContext>
    </DoubtContext>
  );
}

/** A reader with a selector must not take its totals for the whole fleet's. */
function Identity({ hub: { token, grants = [] } }: { hub: HubInfo }): ReactNode {
  const { person, role, selector, namespaceSelector } = token;
  if (!person && !selector && !namespaceSelector) return undefined;
  const only = (selector || namespaceSelector) && `only ${grants.map(showReach).join(" or ")}`;
  const text = [person ?? role, only].filter(Boolean).join(" · ");
  return (
    <span className="muted identity" title={text}>
      {text}
    </span>
  );
}

function showReach({ selector, namespaceSelector }: Grant): string {
  return [namespaceSelector && `namespaces ${namespaceSelector}`, selector].filter(Boolean).join(" in ");
}

function focusFilterOnSlash(event: KeyboardEvent): void {
  if (event.key !== "/" || (event.target as Element).matches("input, textarea, select")) return;
  event.preventDefault();
  document.querySelector<HTMLElement>("input[type=search]")?.focus();
}
