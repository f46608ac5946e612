import { useQuery } from "@tanstack/react-query";
import { Link2Off, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { useParams } from "react-router";
import { errorText, hasCode } from "../lib/api-error.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loading } from "../ui/spinner.tsx";
import { ThemeToggle } from "../ui/theme-toggle.tsx";
import { useTitle } from "../ui/use-title.ts";
import { Wordmark } from "../ui/wordmark.tsx";
import { OfferView } from "./offer-view.tsx";
import { ReviewPanels } from "./review-panels.tsx";
import { createReviewerStores } from "./reviewer-stores.ts";

/** This is the page that a reviewer sees. It is outside the app's layout, since it needs no account. */
export default function ReviewPage() {
  const { token = "" } = useParams();
  return <ReviewLoader key={token} token={token} />;
}

function ReviewLoader({ token }: { token: string }) {
  const [stores] = useState(() => createReviewerStores(token));
  const { data, error } = useQuery(stores.queries.review);
  const hasEnded = hasCode(error, "not_found");
  const review = hasEnded ? undefined : data;
  const [wantsOffer, setWantsOffer] = useState(true);
  const showsOffer = review?.has_offer && wantsOffer;
  useTitle(review?.title ? `Review: ${review.title}` : "Review");

  return (
    <div className="flex h-dvh min-h-128 flex-col">
      <header className="flex h-13 shrink-0 items-center gap-3 border-b px-3 sm:px-5">
        <Wordmark markOnlyOnPhones={review !== undefined} />
        {review && (
          <>
            <h1 className="truncate border-l pl-3 font-semibold">{review.title || "Changes"}</h1>
            <Badge tone={error ? "warn" : "accent"}>{error ? "Offline" : "Review"}</Badge>
          </>
        )}
        <span className="ml-auto flex shrink-0 items-center gap-2">
          {review?.has_offer && (
            <Button size="sm" onClick={() => setWantsOffer(!wantsOffer)}>
              {wantsOffer ? "Comment" : "Compare"}
            </Button>
          )}
          <ThemeToggle />
        </span>
      </header>
      <main className="flex min-h-0 flex-1 flex-col">
        {showsOffer && <OfferView introduction={review.introduction} stores={stores} />}
        {review && !showsOffer && <ReviewPanels review={review} stores={stores} />}
        {!review && !error && <Loading label="Opening the review…" />}
        {hasEnded && (
          <EmptyState heading="h1" tone="neutral" icon={<Link2Off />} title="This link does not work">
            It has been turned off, or was not copied whole. Ask the person who shared it for a new one.
          </EmptyState>
        )}
        {!review && error && !hasEnded && (
          <EmptyState heading="h1" tone="bad" icon={<TriangleAlert />} title="The review did not open">
            {errorText(error, "Check your connection.")} This page keeps trying.
          </EmptyState>
        )}
      </main>
    </div>
  );
}
