import { useQuery } from "@tanstack/react-query";
import { ShieldAlert } from "lucide-react";
import { healthQuery } from "../lib/queries.ts";

export default function IsolationBanner() {
  const { data } = useQuery(healthQuery);
  if (data?.host.isolated !== false) return null;
  return (
    <aside
      aria-label="Isolation"
      className="flex justify-center gap-2 border-b bg-warn-soft px-4 py-1.5 text-xs text-warn"
    >
      <ShieldAlert />
      <p>
        <strong className="font-semibold">Isolation is off.</strong> Projects run with full access to this computer, so
        open only code that you trust.
      </p>
    </aside>
  );
}
