import { Compass } from "lucide-react";
import { ButtonLink } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { useTitle } from "../ui/use-title.ts";

export function NotFoundPage() {
  useTitle("Page not found");
  return (
    <EmptyState
      heading="h1"
      icon={<Compass />}
      title="Page not found"
      actions={
        <ButtonLink to="/" variant="primary">
          Go Home
        </ButtonLink>
      }
    >
      There is nothing at this address. The link may be old or mistyped.
    </EmptyState>
  );
}
