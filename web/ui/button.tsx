import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Link, type LinkProps } from "react-router";
import { Spinner } from "./spinner.tsx";

const VARIANTS = {
  primary: "bg-accent text-white shadow-xs not-disabled:hover:bg-accent-hover",
  secondary: "border bg-surface text-ink shadow-xs not-disabled:hover:border-line-strong not-disabled:hover:bg-sunken",
  ghost: "text-muted not-disabled:hover:bg-sunken not-disabled:hover:text-ink",
  danger: "border border-bad/30 bg-bad-soft text-bad not-disabled:hover:border-bad",
};

const SIZES = {
  sm: "min-h-8 gap-1.5 px-2.5 py-1 text-[13px]",
  md: "min-h-9 gap-2 px-3.5 py-1.5 text-sm",
  lg: "min-h-11 gap-2 px-5 py-2 text-[15px]",
  icon: "size-8",
};

interface ButtonStyle {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
  className?: string;
}

export const buttonClass = ({ variant = "secondary", size = "md", className }: ButtonStyle) =>
  clsx(
    "inline-flex max-w-full shrink-0 items-center justify-center rounded-lg font-medium disabled:opacity-50",
    VARIANTS[variant],
    SIZES[size],
    className,
  );

type ButtonProps = ComponentProps<"button"> & ButtonStyle & { busy?: boolean };

export function Button({ variant, size, className, busy, disabled, children, ...props }: ButtonProps) {
  return (
    <button type="button" className={buttonClass({ variant, size, className })} disabled={disabled || busy} {...props}>
      {busy && <Spinner />}
      {children}
    </button>
  );
}

export function ButtonLink({ variant, size, className, ...props }: LinkProps & ButtonStyle) {
  return <Link className={buttonClass({ variant, size, className })} {...props} />;
}

export function IconButton({ icon: Icon, label, ...props }: ButtonProps & { icon: LucideIcon; label: string }) {
  return (
    <Button variant="ghost" size="icon" aria-label={label} title={label} {...props}>
      <Icon />
    </Button>
  );
}
