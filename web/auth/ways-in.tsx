import { Building2 } from "lucide-react";
import type { ReactNode } from "react";
import { OIDC_FAILURES } from "../../worker/protocol/api/accounts.ts";
import { API_BASE } from "../lib/api-base.ts";
import { useSignInOptions } from "../lib/sign-in-options.ts";
import { buttonClass } from "../ui/button.tsx";
import { Loading } from "../ui/spinner.tsx";
import { rememberPage } from "./destination.ts";

/** Offers the company's sign-in if there is one, and the form that it is given if there are passwords. */
export function WaysIn({ invitation, children }: { invitation?: string; children: ReactNode }) {
  const options = useSignInOptions();
  if (!options) return <Loading label="Loading…" />;
  const { provider, has_passwords } = options;
  const query = invitation ? `?${new URLSearchParams({ invitation })}` : "";
  return (
    <>
      {provider && (
        <a
          href={`${API_BASE}/api/auth/oidc${query}`}
          className={buttonClass({ variant: has_passwords ? undefined : "primary", size: "lg", className: "w-full" })}
          onClick={rememberPage}
        >
          <Building2 />
          <span className="truncate">Sign in with {provider}</span>
        </a>
      )}
      {provider && has_passwords && <p className="my-4 text-center text-xs text-muted">or with a password</p>}
      {has_passwords && children}
    </>
  );
}

/** Shows its link to the sign-up form, unless that form is closed. */
export function NewHere({ children }: { children: ReactNode }) {
  const options = useSignInOptions();
  if (!options?.has_demo && !options?.needs_invitation) return null;
  return (
    <p className="mt-5 text-center text-balance text-muted">{options.has_demo ? children : OIDC_FAILURES.uninvited}</p>
  );
}
