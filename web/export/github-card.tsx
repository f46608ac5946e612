import { useQuery } from "@tanstack/react-query";
import { gitHubAccountQuery } from "../lib/queries.ts";
import { Disclosure } from "../ui/disclosure.tsx";
import { SectionCard } from "../ui/section-card.tsx";
import { ConnectedAs, TokenForm } from "./token.tsx";

export function GitHubCard() {
  const { data: account } = useQuery(gitHubAccountQuery);
  if (!account?.available) return null;
  return (
    <SectionCard title="GitHub">
      {account.login ? (
        <ConnectedAs login={account.login} />
      ) : (
        <>
          <p className="text-[13px]/5 text-muted">To import your repositories, and to open pull requests.</p>
          <Disclosure title="Add a token">
            <TokenForm site={account.site} />
          </Disclosure>
        </>
      )}
    </SectionCard>
  );
}
