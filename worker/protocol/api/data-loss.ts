import * as z from "zod";

const MAX_NAMED = 6;

export const DataAmount = z
  .object({
    table: z.string().max(300),
    column: z.string().max(300).optional().describe("Without it, whole rows are counted"),
    count: z.int().min(0),
  })
  .meta({ id: "DataAmount" });
export type DataAmount = z.infer<typeof DataAmount>;

const inQuotes = (name: string) => `“${name}”`;
/** Names come from the app, so none may be read as Markdown. */
export const asCode = (name: string) => `\`${name.replace(/[`\p{Cc}]/gu, "?")}\``;

/** Returns, for example: 3 rows of “orders” and 12 values of “city” in “customers”. */
export function describeAmounts(amounts: readonly DataAmount[], format = inQuotes): string {
  const named = amounts.slice(0, MAX_NAMED).map(({ table, column, count }) => {
    const number = count.toLocaleString("en");
    const plural = count === 1 ? "" : "s";
    const name = format(table.replaceAll('"', ""));
    return column ? `${number} value${plural} of ${format(column)} in ${name}` : `${number} row${plural} of ${name}`;
  });
  const more = amounts.length > MAX_NAMED ? [`data in ${amounts.length - MAX_NAMED} more places`] : [];
  return new Intl.ListFormat("en-GB").format([...named, ...more]);
}
