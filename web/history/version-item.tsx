import clsx from "clsx";
import { Flag, type LucideIcon, Rocket, Split } from "lucide-react";
import { type ReactNode, useId } from "react";
import type { Version } from "../../worker/protocol/api/sessions.ts";
import type { FixRequest } from "../../worker/protocol/common/fix-request.ts";
import { versionsApi } from "../lib/api/versions.ts";
import { formatAge } from "../lib/format.ts";
import { Badge } from "../ui/badge.tsx";
import { Button, ButtonLink, IconButton } from "../ui/button.tsx";
import { ProjectChecks } from "../ui/project-checks.tsx";
import { useMay } from "../ui/role.tsx";
import { Spinner } from "../ui/spinner.tsx";
import { VerdictLine } from "../ui/verdict-line.tsx";
import { comparePath, factsAbout, type HistoryVerb, verbsFor } from "./versions.ts";

/** A verb with an icon shows only the icon. The others show a label, since History is mostly opened for them. */
const VERBS: Record<HistoryVerb, { label: string; hint: string; icon?: LucideIcon }> = {
  restore: { label: "Restore", hint: "Put the whole app back as it was here" },
  undo: { label: "Undo this change", hint: "Take out this change and keep the later ones" },
  check: { label: "Check again", hint: "Check this version where your preview is now" },
  fork: { icon: Split, label: "Try another direction", hint: "Copy this version into a new session" },
  base: { icon: Flag, label: "Mark as base", hint: "New changes of this app start from this version" },
};

interface VersionItemProps {
  sessionId: string;
  version: Version;
  isCurrent: boolean;
  /** Compare opens these versions. */
  pair: number[];
  onPublish: (() => void) | undefined;
  /** This is true if new changes start from the version, and undefined if the user cannot choose that. */
  isBase: boolean | undefined;
  showsAuthor: boolean;
  now: number;
  /** This action on the version is in progress. */
  pending: HistoryVerb | null;
  disabled: boolean;
  onAct(verb: HistoryVerb): void;
  onFix(request: FixRequest): void;
  children: ReactNode;
}

export function VersionItem({
  sessionId,
  version,
  isCurrent,
  pair,
  onPublish,
  isBase,
  showsAuthor,
  now,
  pending,
  disabled,
  onAct,
  onFix,
  children,
}: VersionItemProps) {
  const titleId = useId();
  const { title, subject = title, change, is_undone } = version;
  // The app was never at a version that came with another direction.
  const isWhole = !version.is_from_other_direction;
  const isOut = version.set_aside || is_undone;
  const mayEdit = useMay("editor");
  const opening = (...ids: number[]) =>
    comparePath(sessionId, ...ids.map((version_id) => ({ session_id: sessionId, version_id })));
  const named = { size: "sm", className: "px-2!", "aria-describedby": titleId } as const;
  const iconOnly = { variant: "ghost", size: "icon", "aria-describedby": titleId } as const;
  const verbs = mayEdit ? verbsFor(version, isCurrent) : [];
  if (isBase === false && isWhole && !version.set_aside) verbs.push("base");
  return (
    <li className={clsx("px-4 pt-3.5 pb-2 sm:px-5", isCurrent && "bg-accent-soft/40")}>
      {version.picture_id && (
        <img
          src={versionsApi.pictureUrl(sessionId, version.id, version.picture_id)}
          alt=""
          loading="lazy"
          className="float-right mb-1 ml-3 h-16 w-24 rounded-md border object-cover object-top"
        />
      )}
      <div className="flex items-start justify-between gap-x-3 max-sm:flex-wrap">
        <h3 id={titleId} className={clsx("line-clamp-2 font-medium wrap-anywhere", isOut && "text-muted")}>
          {subject}
        </h3>
        {isBase && (
          <span className="ml-auto">
            <Badge>Base</Badge>
          </span>
        )}
        {isCurrent && (
          <Badge tone="accent" dot>
            Current
          </Badge>
        )}
        {version.set_aside && <Badge tone="warn">Set aside</Badge>}
        {is_undone && <Badge>Undone</Badge>}
      </div>
      {subject !== title && <p className="line-clamp-2 text-[13px]/5 wrap-anywhere text-muted">Asked: {title}</p>}
      {change && change.id !== version.id && (
        <p className="text-[13px]/5 wrap-anywhere text-muted">
          Part of “{change.title}”, from version {change.id}
        </p>
      )}
      <p className="mt-0.5 text-xs/5 text-muted">
        {factsAbout(version).join(" · ")} ·{" "}
        {showsAuthor && version.author && (
          <>
            <bdi>{version.author.name}</bdi> ·{" "}
          </>
        )}
        <time dateTime={version.created_at}>{formatAge(version.created_at, now)}</time>
      </p>
      {version.set_aside && <p className="text-xs/5 text-warn">This attempt broke the app, so it was taken back.</p>}
      {version.verdict && !is_undone && (
        <VerdictLine
          verdict={version.verdict}
          canCheckAgain={verbs.includes("check")}
          pictureUrl={(id) => versionsApi.pictureUrl(sessionId, version.id, id)}
        />
      )}
      <ProjectChecks runs={version.project_checks} onFix={isCurrent ? onFix : undefined} />
      <div className="clear-both mt-2 flex flex-wrap items-center gap-1 pb-1">
        {verbs
          .filter((verb) => !VERBS[verb].icon)
          .map((verb) => (
            <Button key={verb} {...named} title={VERBS[verb].hint} disabled={disabled} onClick={() => onAct(verb)}>
              {pending === verb && <Spinner className="size-3.5" />}
              {VERBS[verb].label}
            </Button>
          ))}
        {!isCurrent && isWhole && (
          <ButtonLink {...named} variant="ghost" to={opening(version.id)} title="Look at it without restoring it">
            Open
          </ButtonLink>
        )}
        {isWhole && (
          <ButtonLink {...named} variant="ghost" to={opening(...pair)}>
            Compare
          </ButtonLink>
        )}
        <span className="-mr-2 ml-auto flex">
          {verbs.map((verb) => {
            const { icon: Icon, label, hint } = VERBS[verb];
            return (
              Icon && (
                <Button
                  key={verb}
                  {...iconOnly}
                  aria-label={label}
                  title={`${label}. ${hint}`}
                  disabled={disabled}
                  onClick={() => onAct(verb)}
                >
                  {pending === verb ? <Spinner /> : <Icon />}
                </Button>
              )
            );
          })}
          {mayEdit && onPublish && !isCurrent && isWhole && !version.set_aside && (
            <IconButton {...iconOnly} icon={Rocket} label="Publish" onClick={onPublish} />
          )}
        </span>
      </div>
      {children}
    </li>
  );
}
