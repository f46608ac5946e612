// The formatter is created once, since creating it takes longer than rendering a message.
const TIME = new Intl.DateTimeFormat([], { hour: "numeric", minute: "2-digit" });

export const formatTime = (iso: string) => TIME.format(new Date(iso));

/** Formats a time within the next 24 hours. */
export const formatComingTime = (iso: string, now: number) =>
  formatTime(iso) + (new Date(iso).toDateString() === new Date(now).toDateString() ? "" : " tomorrow");

export const formatDate = (iso: string) => new Date(iso).toLocaleDateString([], { dateStyle: "long" });

export const countOf = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function formatAge(iso: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(iso)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${countOf(minutes, "minute")} ago`;
  if (minutes < 24 * 60) return `${countOf(Math.floor(minutes / 60), "hour")} ago`;
  return `on ${formatDate(iso)}`;
}

/** Formats a duration as a stopwatch does: 0:07, 12:30. */
export function formatElapsed(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1_000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function formatSize(bytes: number): string {
  const kilobytes = Math.ceil(bytes / 1024);
  return kilobytes < 1024 ? `${kilobytes} KB` : `${Math.ceil((kilobytes / 1024) * 10) / 10} MB`;
}

/** Gives keys to a list whose items may repeat, and never move. */
export const numbered = <Item>(items: readonly Item[]) => items.map((item, number) => ({ item, number }));
