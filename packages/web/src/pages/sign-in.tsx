/** What is shown to someone who is not signed in, or while the hub cannot say. */

import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { client } from "../data/queries.ts";
import { rememberPlace } from "../data/return-path.ts";
import { Failure, sentence } from "../parts/states.tsx";

const BRAND = (
  <h1 className="brand">
    <img src="icon.svg" alt="" width={28} height={28} />
    fleetstat
  </h1>
);

export function SignInPage({ notice, onSignedIn }: { notice?: Error; onSignedIn(): unknown }): ReactNode {
  const signIn = useMutation({
    mutationFn: (token: string) => client.signIn({ token }),
    onSuccess: onSignedIn,
  });
  const sso = useQuery({ queryKey: ["sign-in"], queryFn: () => client.signInMethods() }).data?.sso;
  return (
    <main className="sign-in">
      <form className="panel form" action={(form) => signIn.mutate(String(form.get("token")).trim())}>
        {BRAND}
        {sso && (
          <>
            <a className="button primary" href={sso} onClick={rememberPlace}>
              Continue with single sign-on
            </a>
            <p className="muted or">or</p>
          </>
        )}
        <label>
          Token
          <input name="token" type="password" autoComplete="current-password" required />
        </label>
        <Failure error={signIn.error ?? notice} />
        <button type="submit" className={sso ? undefined : "primary"} disabled={signIn.isPending}>
          Sign in
        </button>
        <p className="muted">
          An admin can make you one with <code>fleetstat create token --role viewer</code>
        </p>
      </form>
    </main>
  );
}

export function UnreachablePage({ cause }: { cause: Error }): ReactNode {
  return (
    <main className="sign-in">
      <div className="panel form">
        {BRAND}
        <p role="alert">
          <strong>The hub was lost.</strong> {sentence(cause.message)}. Trying again…
        </p>
      </div>
    </main>
  );
}
