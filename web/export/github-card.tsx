import { useQuery } from "@tanstack/react-query";
import { SectionCard } from "../ui/section-card.tsx";
import { gitHubAccountQuery } from "./api.ts";
import { ConnectedAs } from "./token.tsx";

/** Shown only while there is a token to remove. It is connected where it is needed, under Export. */
export function GitHubCard() {
  const login = useQuery(gitHubAccountQuery).data?.login;
  if (!login) return null;
  return (
    <SectionCard title="GitHub">
      <ConnectedAs login={login} />
    </SectionCard>
  );
}
