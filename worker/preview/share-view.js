/** Returns a function that sends the page's view to the host. The request itself carries the cookies. */
export function viewSharer(place, storage, { path, maxBytes }) {
  const MAX_RECORDS = 20_000;
  // `fetch` is captured before the app can wrap it and report this request to its own monitoring.
  const send = fetch.bind(window);

  return async (id, recent) => {
    const view = { id, recent, width: innerWidth, ...place() };
    const entries = storage.readEntries();
    const databases = await storage.readDatabases(MAX_RECORDS).catch(() => undefined);
    const steps = view.steps.map((step) => ({ ...step, overwrote: [] }));
    const body = [
      { ...view, storage: { ...entries, databases: databases ?? "[]", isWhole: databases !== undefined } },
      { ...view, storage: { ...entries, databases: "[]", isWhole: false } },
      { ...view, steps, storage: { local: [], session: [], databases: "[]", isWhole: false } },
    ]
      .map((attempt) => JSON.stringify(attempt))
      .find((text) => new Blob([text]).size <= maxBytes);
    // The request goes under the page's own path, so that cookies scoped to that path are sent too.
    await send(location.origin + location.pathname.replace(/\/$/, "") + path, { method: "POST", body });
  };
}
