import { ArrowLeft, Check } from "lucide-react";
import { Link, Navigate, useNavigate } from "react-router";
import { useSignInOptions } from "../lib/sign-in-options.ts";
import { Tab, TabList, TabPanel, Tabs } from "../ui/tabs.tsx";
import { useTitle } from "../ui/use-title.ts";
import { DemoAccountForm } from "./demo-account-form.tsx";
import { FullAccountForm } from "./full-account-form.tsx";
import { WaysIn } from "./ways-in.tsx";

const BENEFITS = ["Unlimited messages", "Save your sessions", "Export to GitHub", "Priority support"];

export default function SignUpPage() {
  useTitle("Sign up");
  const navigate = useNavigate();
  const onDone = () => navigate("/chat");
  const options = useSignInOptions();
  if (options?.has_demo === false) return <Navigate to="/login" replace />;

  return (
    <div className="mx-auto w-full max-w-3xl px-4 py-6 sm:py-14">
      <Link to="/" className="mb-5 inline-flex items-center gap-1.5 rounded text-muted hover:text-ink">
        <ArrowLeft />
        Back to Home
      </Link>
      <div className="grid items-start gap-5 md:grid-cols-[1fr_16rem]">
        <div className="card p-6 sm:p-8">
          <h1 className="text-2xl font-semibold tracking-tight">Create your account</h1>
          <Tabs defaultValue="full">
            <TabList aria-label="Account type" className="my-5">
              <Tab value="full">Full account</Tab>
              <Tab value="demo">Demo account</Tab>
            </TabList>
            <TabPanel value="full">
              <WaysIn>
                <FullAccountForm onDone={onDone} />
              </WaysIn>
            </TabPanel>
            <TabPanel value="demo">
              <DemoAccountForm onDone={onDone} />
            </TabPanel>
          </Tabs>
          <p className="mt-5 text-center text-muted">
            Already have an account?{" "}
            <Link to="/login" className="link">
              Sign in
            </Link>
          </p>
        </div>
        <section className="rounded-xl bg-accent-soft p-6">
          <h2 className="text-[15px] font-semibold">Why sign up?</h2>
          <ul className="mt-4 space-y-3">
            {BENEFITS.map((benefit) => (
              <li key={benefit} className="flex items-center gap-2.5">
                <Check className="text-accent-ink" />
                {benefit}
              </li>
            ))}
          </ul>
          <p className="mt-5 border-t border-accent/20 pt-4 text-muted">
            Just looking?{" "}
            <Link to="/demo" className="link">
              Start free demo
            </Link>
          </p>
        </section>
      </div>
    </div>
  );
}
