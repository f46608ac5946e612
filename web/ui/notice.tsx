import clsx from "clsx";
import { CircleAlert, CircleCheck, Info, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { SsoText } from "./sso-text.tsx";
import { TONES, type Tone } from "./tone.ts";

const ICONS = { neutral: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  title?: string;
  actions?: ReactNode;
  onDismiss?: () => void;
  className?: string;
  children: ReactNode;
}

export function Notice({ tone = "bad", title, actions, onDismiss, className, children }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div
      role={tone === "bad" || tone === "warn" ? "alert" : "status"}
      className={clsx(
        "flex items-start gap-2.5 rounded-lg border border-current/15 px-3 py-2.5 text-left text-[13px]/5",
        TONES[tone],
        className,
      )}
    >
      <Icon className="mt-0.5" />
      <div className="min-w-0 flex-1 wrap-anywhere">
        {title && <p className="font-semibold">{title}</p>}
        <div>{typeof children === "string" ? <SsoText text={children} /> : children}</div>
        {actions && <div className="mt-2 flex flex-wrap gap-2">{actions}</div>}
      </div>
      {onDismiss && (
        <button
          type="button"
          aria-label="Dismiss"
          className="-m-0.5 rounded p-1 hover:bg-current/10"
          onClick={onDismiss}
        >
          <X />
        </button>
      )}
    </div>
  );
}
