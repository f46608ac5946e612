import { useMutation, useQuery } from "@tanstack/react-query";
import { appsApi } from "../lib/api/apps.ts";
import { ApiError, errorText } from "../lib/api-error.ts";
import { formatAge } from "../lib/format.ts";
import { appQuery, refetchApps } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Notice } from "../ui/notice.tsx";

interface TestSignInProps {
  sessionId: string;
  appId: string;
  /** Returns undefined while the preview shows no page. */
  shareView(): string | undefined;
}

export function TestSignInSection({ sessionId, appId, shareView }: TestSignInProps) {
  const savedAt = useQuery(appQuery(appId)).data?.test_sign_in_at;
  const change = useMutation({
    async mutationFn(action: "save" | "forget") {
      if (action === "forget") return appsApi.forgetTestSignIn(appId);
      const viewId = shareView();
      if (!viewId) throw new ApiError(409, "conflict", "Open the app in the preview and sign in there first.");
      return appsApi.saveTestSignIn(sessionId, viewId);
    },
    onSuccess: refetchApps,
  });
  return (
    <Disclosure title="Test sign-in" summary={savedAt ? `Saved ${formatAge(savedAt, Date.now())}` : "None"}>
      <p className="text-[13px] text-muted">
        Each new change can start signed in as you are in the preview now, with the data that it has now. Every member
        gets this sign-in, viewers too, so use a test account.
      </p>
      {change.error && <Notice>{errorText(change.error, "That was not saved. Please try again.")}</Notice>}
      <div className="flex flex-wrap gap-2">
        <Button size="sm" busy={change.isPending} onClick={() => change.mutate("save")}>
          Save this sign-in and data
        </Button>
        {savedAt && (
          <Button size="sm" disabled={change.isPending} onClick={() => change.mutate("forget")}>
            Forget it
          </Button>
        )}
      </div>
    </Disclosure>
  );
}
