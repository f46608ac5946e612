import { CircleCheck } from "lucide-react";
import { useEffect } from "react";
import { EmptyState } from "../ui/empty-state.tsx";
import { useTitle } from "../ui/use-title.ts";
import { returnChannel } from "./outside-page.ts";

/** The popup of an outside sign-in ends on this page. */
export default function WindowReturnPage() {
  useTitle("Back to the preview");
  useEffect(() => {
    const query = new URLSearchParams(location.search);
    if (!query.has("id")) return;
    returnChannel().postMessage({ id: query.get("id"), path: query.get("path") + location.hash });
    history.replaceState(null, "", location.pathname);
    window.close();
  }, []);
  return (
    <main className="flex min-h-dvh">
      <EmptyState heading="h1" tone="good" icon={<CircleCheck />} title="The sign-in goes on in the preview">
        You can close this window.
      </EmptyState>
    </main>
  );
}
