import type { Offer, Side } from "../../worker/protocol/api/sites.ts";

export function Preferences({ side, preferences }: { side: Side; preferences: Offer["preferences"] }) {
  const names = preferences.flatMap((preference) => (preference.side === side ? preference.name : []));
  return (
    <p role="status" className="basis-full truncate text-xs text-muted">
      {names.length > 0
        ? `Preferred by ${names.length} (names not verified): ${names.join(", ")}`
        : "Nobody has chosen this one yet."}
    </p>
  );
}
