import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";

/** This also catches a screen whose code is gone after a deploy, which a reload fixes. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override render() {
    if (!this.state.failed) return this.props.children;
    return (
      <main className="flex min-h-dvh">
        <EmptyState
          heading="h1"
          tone="bad"
          icon={<TriangleAlert />}
          title="This page ran into a problem"
          actions={
            <Button variant="primary" onClick={() => location.reload()}>
              Reload
            </Button>
          }
        >
          Your sessions are stored on the server, so reloading is safe.
        </EmptyState>
      </main>
    );
  }
}
