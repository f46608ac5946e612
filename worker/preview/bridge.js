// Runs first in every previewed page, and tells the workspace around the frame what happens inside it.
(() => {
  if (window.parent === window) return;

  // Only the workspace may frame a preview, so whoever the parent is may hear this.
  const post = (message) => window.parent.postMessage(message, "*");

  const reportRoute = () => post({ type: "reshape:route", path: location.pathname + location.search + location.hash });
  for (const name of ["pushState", "replaceState"]) {
    const original = history[name];
    history[name] = function (...values) {
      original.apply(this, values);
      reportRoute();
    };
  }
  addEventListener("popstate", reportRoute);
  addEventListener("hashchange", reportRoute);
  reportRoute();

  const reportError = (error) =>
    post({ type: "reshape:error", message: String(error?.message ?? error).slice(0, 2000) });
  addEventListener("error", (event) => reportError(event.error ?? event.message));
  addEventListener("unhandledrejection", (event) => reportError(event.reason));

  // A frame without allow-forms drops a submission silently: no submit event follows the click or the key.
  let answered = false;
  const expectSubmit = (event) => {
    answered = false;
    setTimeout(() => {
      if (!answered && !event.defaultPrevented) post({ type: "reshape:form_blocked" });
    });
  };
  for (const name of ["submit", "invalid"]) addEventListener(name, () => (answered = true), true);
  addEventListener(
    "click",
    (event) => {
      const button = event.target.closest?.("button, input");
      if (button?.form && ["submit", "image"].includes(button.type)) expectSubmit(event);
    },
    true,
  );
  addEventListener(
    "keydown",
    (event) => {
      const field = event.target;
      const isOnlyField = field instanceof HTMLInputElement && field.form?.querySelectorAll("input").length === 1;
      if (event.key === "Enter" && isOnlyField) expectSubmit(event);
    },
    true,
  );
})();
