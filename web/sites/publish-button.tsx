import { useQuery } from "@tanstack/react-query";
import { Rocket } from "lucide-react";
import { useId, useState } from "react";
import { NEEDS_SERVER } from "../../worker/protocol/api/sites.ts";
import { publicationQuery } from "../lib/api/sites.ts";
import { detectionQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { FormActions } from "../ui/form.tsx";
import { useMay } from "../ui/role.tsx";

/** Detection reads the workspace, so it waits for `isPageUp`. An app that needs a server is offered a review link. */
export function PublishButton({
  sessionId,
  isPageUp,
  onClick,
  onShare,
}: {
  sessionId: string;
  isPageUp: boolean;
  onClick(): void;
  onShare(): void;
}) {
  const { data: project } = useQuery({ ...detectionQuery(sessionId), enabled: isPageUp });
  const { data: publication } = useQuery(publicationQuery(sessionId));
  const tooltipId = useId();
  const [isExplaining, setIsExplaining] = useState(false);
  const mayEdit = useMay("editor");
  const needsServer = project?.is_static === false && !publication?.url;
  if (!mayEdit) return null;
  return (
    <div className="group relative flex">
      <Button
        size="sm"
        variant={needsServer ? "ghost" : "primary"}
        aria-describedby={needsServer ? tooltipId : undefined}
        onClick={needsServer ? () => setIsExplaining(true) : onClick}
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
      {isExplaining && (
        <Dialog
          title="This app cannot be published"
          description={`${NEEDS_SERVER} A review link lets anyone use it as it runs here, with no account.`}
          onClose={() => setIsExplaining(false)}
        >
          <FormActions>
            <Button
              variant="primary"
              onClick={() => {
                setIsExplaining(false);
                onShare();
              }}
            >
              Share a review link
            </Button>
          </FormActions>
        </Dialog>
      )}
    </div>
  );
}
