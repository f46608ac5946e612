import type { LucideIcon } from "lucide-react";
import { type ReactNode, useId } from "react";

interface PartProps {
  icon: LucideIcon;
  title: string;
  text: string;
  action?: ReactNode;
  children?: ReactNode;
}

/** Shows one way of handing work over. */
export function Part({ icon: Icon, title, text, action, children }: PartProps) {
  const id = useId();
  return (
    <section aria-labelledby={id} className="flex flex-col gap-3 p-4">
      <div className="flex flex-wrap items-center gap-3">
        <span className="grid size-9 shrink-0 place-items-center self-start rounded-lg bg-sunken text-muted max-sm:hidden">
          <Icon />
        </span>
        <div className="min-w-0 flex-1 basis-48">
          <h3 id={id} className="font-medium">
            {title}
          </h3>
          <p className="text-[13px]/5 wrap-anywhere text-muted">{text}</p>
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}
