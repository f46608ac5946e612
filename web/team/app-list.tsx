import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import type { App } from "../../worker/protocol/api/apps.ts";
import { appsQuery } from "../lib/queries.ts";
import { initialOf } from "../ui/people.tsx";
import { ROLE_NAMES } from "../ui/role.tsx";
import { SectionCard } from "../ui/section-card.tsx";
import { NewChangeButton } from "./new-change-button.tsx";

export const originOf = ({ source: { url, branch } }: App) =>
  url ? [url.replace(/^https?:\/\/|\.git$/g, ""), branch].filter(Boolean).join(" · ") : "From a zip file";

/** The list is hidden until the user has imported a project, or joined someone's. */
export function AppList() {
  const { data: apps = [] } = useQuery(appsQuery);
  if (apps.length === 0) return null;
  return (
    <SectionCard title="Your apps">
      <ul className="-mx-2 -mb-2">
        {apps.map((app) => (
          <li key={app.id} className="flex items-center gap-2 rounded-lg pr-2 hover:bg-canvas">
            <Link to={`/apps/${app.id}`} className="flex min-w-0 flex-1 items-center gap-3 rounded-lg p-2">
              <span
                aria-hidden
                className="grid size-9 shrink-0 place-items-center rounded-lg bg-accent-soft font-semibold text-accent-ink max-sm:hidden"
              >
                {initialOf(app.name)}
              </span>
              <span className="min-w-0">
                <span className="block truncate font-medium">{app.name}</span>
                <span className="block truncate text-[13px] text-muted">
                  {ROLE_NAMES[app.role]} · {originOf(app)}
                </span>
              </span>
            </Link>
            <NewChangeButton app={app} size="sm" />
          </li>
        ))}
      </ul>
    </SectionCard>
  );
}
