import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { MemberUsage } from "../../worker/protocol/api/activity.ts";
import type { App } from "../../worker/protocol/api/apps.ts";
import { appsApi } from "../lib/api/apps.ts";
import { errorText } from "../lib/api-error.ts";
import { appQuery, refetchApps } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { SectionCard } from "../ui/section-card.tsx";

const MONTH = new Intl.DateTimeFormat(undefined, { month: "long", year: "numeric", timeZone: "UTC" });

/** Thousands may be grouped in any country's way. A fraction or a letter would be a guess. */
const WHOLE_NUMBER = /^(\d{1,15}|\d{1,3}([,.'’\s]\d{2,3}){0,3}[,.'’\s]\d{3})$/;

function Month({ month, rows }: { month: string; rows: MemberUsage[] }) {
  return (
    <table className="w-full text-right tabular-nums [&_td]:pl-3 [&_th]:font-normal">
      <caption className="pb-1 text-left font-medium">{MONTH.format(new Date(month))}</caption>
      <thead className="text-[13px] text-muted">
        <tr>
          <th className="text-left">Member</th>
          <th className="pl-3">Turns</th>
          <th className="pl-3">Tokens</th>
          <th className="pl-3">On the key</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(({ user_id, name, turns, tokens, app_key_tokens }) => (
          <tr key={user_id}>
            <th scope="row" className="text-left wrap-anywhere">
              <bdi>{name}</bdi>
            </th>
            <td>{turns.toLocaleString()}</td>
            <td>{tokens.toLocaleString()}</td>
            <td>{app_key_tokens.toLocaleString()}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function CapForm({ app, spent }: { app: App; spent: number }) {
  const [typed, setTyped] = useState<string>();
  const save = useMutation({
    mutationFn: (monthly_token_cap: number | null) => appsApi.update(app.id, { monthly_token_cap }),
    onSuccess: () => refetchApps().then(() => setTyped(undefined)),
  });
  const text = typed?.trim() ?? "";
  const [isMistyped, setIsMistyped] = useState(false);
  function submit() {
    const isValid = text === "" || WHOLE_NUMBER.test(text);
    setIsMistyped(!isValid);
    if (isValid) save.mutate(text === "" ? null : Number(text.replace(/\D/g, "")));
  }
  const failure = save.error && errorText(save.error, "Failed to save the cap. Please try again.");
  return (
    <Form error={isMistyped ? "Enter a whole number of tokens, such as 5,000,000." : failure} onSubmit={submit}>
      <Field
        label="Monthly cap on the team's key, in tokens"
        inputMode="numeric"
        placeholder="No cap"
        hint={`The key has paid for ${spent.toLocaleString()} this month. Cached input does not count. At the cap, a request is kept for its author to run later.`}
        value={typed ?? app.monthly_token_cap?.toLocaleString("en") ?? ""}
        onValue={setTyped}
      />
      <Button type="submit" size="sm" className="w-fit" busy={save.isPending} disabled={typed === undefined}>
        Save cap
      </Button>
    </Form>
  );
}

export function UsageCard({ app }: { app: App }) {
  const { data, error } = useQuery({
    queryKey: [...appQuery(app.id).queryKey, "usage"],
    queryFn: () => appsApi.usage(app.id),
    staleTime: 0,
  });
  const months = Map.groupBy(data ?? [], ({ month }) => month);
  const current = months.get(new Date().toISOString().slice(0, 7)) ?? [];
  return (
    <SectionCard title="Usage">
      <div className="space-y-5">
        {error && <Notice>{errorText(error, "Failed to fetch the usage")}</Notice>}
        <CapForm app={app} spent={current.reduce((sum, { app_key_tokens }) => sum + app_key_tokens, 0)} />
        {data?.length === 0 && <p className="text-muted">No request has used a model yet.</p>}
        {[...months].map(([month, rows]) => (
          <Month key={month} month={month} rows={rows} />
        ))}
      </div>
    </SectionCard>
  );
}
