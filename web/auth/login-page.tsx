import { useEffect, useEffectEvent } from "react";
import { Link, useNavigate, useSearchParams } from "react-router";
import { OIDC_FAILURES } from "../../worker/protocol/api/accounts.ts";
import { identity } from "../lib/identity.ts";
import { useSignInOptions } from "../lib/sign-in-options.ts";
import { Notice } from "../ui/notice.tsx";
import { Loading } from "../ui/spinner.tsx";
import { useTitle } from "../ui/use-title.ts";
import { finishProviderSignIn } from "./auth-actions.ts";
import { CredentialsForm } from "./credentials-form.tsx";
import { resumeAfterSignIn } from "./destination.ts";
import { NewHere, WaysIn } from "./ways-in.tsx";

export default function LoginPage() {
  useTitle("Sign in");
  const navigate = useNavigate();
  const options = useSignInOptions();
  const [search, setSearch] = useSearchParams();
  const outcome = search.get("provider");
  const [, failure] = Object.entries(OIDC_FAILURES).find(([code]) => code === outcome) ?? [];
  const goOn = () => navigate(resumeAfterSignIn() ?? "/chat", { replace: outcome === "done" });
  const finish = useEffectEvent(() =>
    finishProviderSignIn().then(goOn, () => setSearch({ provider: "expired" }, { replace: true })),
  );
  useEffect(() => {
    if (outcome === "done") void finish();
  }, [outcome]);

  if (outcome === "done") return <Loading label="Signing in…" />;
  return (
    <div className="mx-auto w-full max-w-md px-4 py-6 sm:py-24">
      <div className="card p-6 sm:p-8">
        <h1 className="text-2xl font-semibold tracking-tight">Welcome back</h1>
        <p className="mt-1 mb-6 text-muted">
          Sign in to pick up where you left off.
          {identity.user?.user_type === "demo" && " Your demo's sessions come along."}
        </p>
        {failure && <Notice className="mb-4">{failure}</Notice>}
        <WaysIn>
          <CredentialsForm onDone={goOn} />
        </WaysIn>
        {outcome !== "uninvited" && (
          <NewHere>
            New to reshape?{" "}
            <Link to="/signup" className="link">
              Create an account
            </Link>
          </NewHere>
        )}
      </div>
      {options?.has_passwords && (
        <p className="mt-4 px-6 text-center text-xs/5 text-balance text-muted">
          Forgot your password? Whoever runs this reshape can reset it for you.
          {options.provider && ` It ends once you have signed in with ${options.provider}.`}
        </p>
      )}
    </div>
  );
}
