import { ExternalLink } from "lucide-react";
import { buttonClass } from "../ui/button.tsx";

export const GitHubLink = ({ url, size }: { url: string; size?: "sm" }) => (
  <a href={url} target="_blank" rel="noreferrer" className={buttonClass({ size })}>
    View on GitHub
    <ExternalLink className="size-3.5" />
  </a>
);
