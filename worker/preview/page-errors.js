/** Records errors since the page loaded for Codex, each with its stack and the steps before it. */
export function watchErrors(lastSteps) {
  const MAX_ERRORS = 10;
  const MAX_CHARS = 4_000;
  const STEPS_BEFORE = 6;
  const errors = new Map();

  function note(error) {
    const { message, stack = "" } = error instanceof Error ? error : { message: String(error?.message ?? error) };
    if (errors.has(message)) return;
    // Only Chromium's stack begins with the message.
    const text = stack.includes(message) && stack ? stack : `${message}\n${stack}`;
    errors.set(message, { text: text.slice(0, MAX_CHARS).toWellFormed(), ...lastSteps(STEPS_BEFORE) });
    if (errors.size > MAX_ERRORS) errors.delete(errors.keys().next().value);
  }

  // An error that a boundary shows on the screen is never thrown to the window. Frameworks log it instead.
  const logError = console.error;
  console.error = (...values) => {
    for (const value of values) if (value instanceof Error) note(value);
    logError.apply(console, values);
  };

  new PerformanceObserver((list) => {
    for (const { name, responseStatus, initiatorType } of list.getEntries()) {
      if (responseStatus >= 400 && /fetch|xmlhttprequest/.test(initiatorType))
        note(`The request for ${name.replace(/\?.*/, "")} was answered with ${responseStatus}`);
    }
  }).observe({ type: "resource" });

  return { note, all: () => [...errors.values()] };
}
