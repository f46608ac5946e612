import clsx from "clsx";
import { ArrowRight, Layers, MessageSquareText, ShieldCheck, Zap } from "lucide-react";
import { useSnapshot } from "valtio";
import { identity } from "../lib/identity.ts";
import { useSignInOptions } from "../lib/sign-in-options.ts";
import { ButtonLink } from "../ui/button.tsx";
import { useTitle } from "../ui/use-title.ts";
import { HowItWorks } from "./how-it-works.tsx";
import { ProductIllustration } from "./product-illustration.tsx";

const QUALITIES = [
  {
    icon: Layers,
    title: "Your own app",
    text: "Import it from GitHub, any git address or a zip. It runs in its own stack, with its sign-in and its database.",
  },
  { icon: Zap, title: "Rewording is free", text: "Text changes and the demo's suggestions need no model and no key." },
  {
    icon: MessageSquareText,
    title: "Codex for the rest",
    text: "Connect it once, then ask for anything in your own words.",
  },
  {
    icon: ShieldCheck,
    title: "Checked, then handed on",
    text: "Each change is tried in a browser and saved as a version. Share it, publish it, or send it to your engineers.",
  },
];

export function LandingPage() {
  useTitle(undefined);
  const { token } = useSnapshot(identity);
  const options = useSignInOptions();
  const isOpen = options?.has_demo !== false;

  return (
    <div className="relative isolate">
      <div className="dotted absolute inset-x-0 top-0 -z-10 h-176 mask-radial-from-0% mask-radial-to-70%" />
      <div className="mx-auto max-w-6xl px-4 sm:px-6">
        <section className="pt-14 pb-12 text-center sm:pt-20">
          <p className="mx-auto w-fit rounded-full border bg-surface px-3 py-1 text-[13px] text-muted shadow-xs">
            For product managers. No code, no pull requests.
          </p>
          <h1 className="mx-auto mt-6 max-w-3xl text-[2.125rem]/[1.1] font-semibold tracking-[-0.035em] text-balance sm:text-6xl/[1.05]">
            Shape your product with natural-language edits
          </h1>
          <p className="mx-auto mt-5 max-w-xl text-base/7 text-balance text-muted sm:text-lg/7">
            Bring your own app, say what should be different, and watch it change beside your words.
          </p>
          <div className={clsx(!options && "invisible")}>
            <div className="mt-8 flex justify-center gap-3">
              <ButtonLink to={isOpen || token ? "/demo" : "/login"} variant="primary" size="lg">
                {isOpen || token ? "Try Demo" : "Sign In"}
                <ArrowRight />
              </ButtonLink>
              {(isOpen || token) && (
                <ButtonLink to={token ? "/chat" : "/signup"} size="lg">
                  {token ? "New Chat" : "Sign Up"}
                </ButtonLink>
              )}
            </div>
            {!token && (
              <p className="mt-4 text-[13px] text-muted">
                {isOpen
                  ? "The demo needs no account and no key. Sign up to import your own React, Vue, Next.js or Node app."
                  : options?.needs_invitation
                    ? "This reshape is by invitation. Ask an app's owner for a link."
                    : `This reshape is for your company. Sign in with ${options?.provider}.`}
              </p>
            )}
          </div>
        </section>

        <ProductIllustration />
        <HowItWorks />

        <section aria-label="What you get" className="grid gap-8 border-t py-14 sm:grid-cols-2 lg:grid-cols-4">
          {QUALITIES.map(({ icon: Icon, title, text }) => (
            <div key={title}>
              <h3 className="flex items-center gap-2 font-semibold">
                <Icon className="text-accent-ink" />
                {title}
              </h3>
              <p className="mt-2 leading-6 text-pretty text-muted">{text}</p>
            </div>
          ))}
        </section>

        <footer className="flex justify-between border-t py-6 text-[13px] text-muted">
          <span>Say it, see it, keep it.</span>
          <a href="/docs" className="rounded hover:text-ink">
            API reference
          </a>
        </footer>
      </div>
    </div>
  );
}
