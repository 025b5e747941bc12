/** Decides between the dashboard, the sign-in form and waiting for the hub. */

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { forgetKeptWork } from "./data/kept.ts";
import { replaceLocation, usePath } from "./data/location.ts";
import { client, queries, RETRIES, useHubInfo } from "./data/queries.ts";
import { takeRememberedPlace } from "./data/return-path.ts";
import { isSignedOut } from "./data/transport.ts";
import { SignInPage, UnreachablePage } from "./pages/sign-in.tsx";
import { Shell } from "./shell.tsx";

/** Nothing that was read for one person is shown to the next. */
function startAfresh(): Promise<void> {
  forgetKeptWork();
  return queries.resetQueries();
}

export function App(): ReactNode {
  const code = /^code=([\w-]+)$/.exec(usePath())?.[1];
  const hub = useHubInfo();
  const link = useMutation({
    ...RETRIES,
    mutationFn: (code: string) => client.signIn({ code }),
    onSuccess: startAfresh,
  });
  const { mutate: redeem, reset: forgetLink } = link;
  useEffect(() => {
    if (!code) return;
    // A one-time code leaves the address before it is used.
    replaceLocation(takeRememberedPlace());
    redeem(code);
  }, [code, redeem]);

  if (code || link.isPending) return link.failureReason && <UnreachablePage cause={link.failureReason} />;
  if (isSignedOut(hub.error)) {
    const hasEnded = hub.data !== undefined || hub.error.reason === "TokenExpired";
    const onSignedIn = (): Promise<void> => {
      forgetLink();
      return startAfresh();
    };
    return <SignInPage notice={link.error ?? (hasEnded ? hub.error : undefined)} onSignedIn={onSignedIn} />;
  }
  if (hub.data) return <Shell hub={hub.data} linkError={link.error} onDismiss={forgetLink} />;
  return hub.failureReason && <UnreachablePage cause={hub.failureReason} />;
}
