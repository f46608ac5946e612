import clsx from "clsx";
import { Tabs as Primitive } from "radix-ui";
import type { ComponentProps } from "react";

export const Tabs = Primitive.Root;

export const TabList = ({ className, ...props }: ComponentProps<typeof Primitive.List>) => (
  <Primitive.List className={clsx("flex shrink-0 gap-1 rounded-lg bg-sunken p-1", className)} {...props} />
);

export const Tab = (props: ComponentProps<typeof Primitive.Trigger>) => (
  <Primitive.Trigger
    className="flex h-8 flex-1 items-center justify-center gap-2 rounded-md font-medium text-muted hover:text-ink aria-selected:bg-surface aria-selected:text-ink aria-selected:shadow-xs"
    {...props}
  />
);

/** Every panel here starts with a control, so the panel itself needs no tab stop. */
export const TabPanel = ({ className, ...props }: ComponentProps<typeof Primitive.Content>) => (
  <Primitive.Content tabIndex={-1} className={clsx("outline-none", className)} {...props} />
);
