import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Loading } from "../ui/spinner.tsx";

/** Provides a list's scrolling area, and a loading or error state until the list has arrived. */
export function Fetched({ query, what, children }: { query: UseQueryResult; what: string; children: ReactNode }) {
  const retry = (
    <Button size="sm" onClick={() => void query.refetch()}>
      Try Again
    </Button>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a list may hold no control, and must scroll by keyboard
    <div tabIndex={0} className="flex min-h-0 flex-1 flex-col overflow-y-auto -outline-offset-2">
      {query.isPending && <Loading label={`Loading ${what}…`} />}
      {query.error && (
        <Notice className="m-4" actions={retry}>
          {errorText(query.error, `Failed to fetch ${what}`)}
        </Notice>
      )}
      {query.data !== undefined && children}
    </div>
  );
}
