import { useQuery } from "@tanstack/react-query";
import { Rocket } from "lucide-react";
import { useId } from "react";
import { publicationQuery } from "../lib/api/sites.ts";
import { detectionQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { useMay } from "../ui/role.tsx";

/** Detection reads the workspace, so it waits for `isPageUp`. For an app that needs a server, this is a placeholder. */
export function PublishButton({
  sessionId,
  isPageUp,
  onClick,
}: {
  sessionId: string;
  isPageUp: boolean;
  onClick(): void;
}) {
  const { data: project } = useQuery({ ...detectionQuery(sessionId), enabled: isPageUp });
  const { data: publication } = useQuery(publicationQuery(sessionId));
  const tooltipId = useId();
  const mayEdit = useMay("editor");
  const needsServer = project?.is_static === false && !publication?.url;
  if (!mayEdit) return null;
  return (
    <div className="group relative flex">
      <Button
        size="sm"
        variant={needsServer ? "ghost" : "primary"}
        {...(needsServer
          ? { "aria-disabled": true, "aria-describedby": tooltipId, className: "cursor-not-allowed" }
          : { onClick })}
      >
        <Rocket className="max-sm:hidden" />
        Publish
      </Button>
      {needsServer && (
        <span
          id={tooltipId}
          role="tooltip"
          className="invisible absolute right-0 bottom-full mb-2 rounded-md bg-ink px-2 py-1 text-xs whitespace-nowrap text-canvas group-focus-within:visible group-hover:visible"
        >
          Publish coming soon
        </span>
      )}
    </div>
  );
}
