/**
 * Sends the host the steps of each sign-in with a password, so that it can sign in to the twin in the same way. It is
 * sent as the form is, since the page may be gone a moment later.
 */
export function watchSignIns({ FIELD, describe }, stepsHere, path, onSent) {
  const MAX_FIELDS = 5;
  const MAX_LEAD = 4;
  const send = fetch.bind(window);
  // "Show password" changes a field's type.
  const passwords = new WeakSet();
  const isPassword = (field) => field.type === "password" || passwords.has(field);
  addEventListener("input", ({ target }) => target.type === "password" && passwords.add(target), true);

  const filledIn = (scope) =>
    [...scope.querySelectorAll("input, select")].filter(
      (field) =>
        field.matches(FIELD) &&
        !field.matches("[type=checkbox], [type=radio], [type=file]") &&
        field.value &&
        field.checkVisibility(),
    );

  function note(element, action, value) {
    const scope = element.form ?? element.closest("form") ?? document;
    const fields = filledIn(scope);
    const [password, ...more] = fields.filter(isPassword);
    // A second password, or a new one, means that the form signs someone up or changes their password.
    if (!password || more.length > 0 || password.autocomplete === "new-password" || fields.length > MAX_FIELDS) return;
    const here = location.pathname + location.search + location.hash;
    const step = (on, does, text) => ({ action: does, target: describe(on), value: text, path: here });
    const steps = [...fields.map((field) => step(field, "fill", field.value)), step(element, action, value)];
    const lead = stepsHere((other) => other !== element && !fields.includes(other)).slice(-MAX_LEAD);
    const body = JSON.stringify({ path: here, lead, steps, password: password.value });
    send(location.origin + path, { method: "POST", body, keepalive: true }).catch(() => {});
    onSent();
  }

  addEventListener(
    "click",
    (event) => {
      const button = event.composedPath()[0].closest?.("button, [type=submit], [role=button]");
      // In a form, other buttons only show the password or lead elsewhere.
      const sends =
        button && (button.type === "submit" || !button.form?.querySelector("button:not([type=button]), [type=submit]"));
      if (event.isTrusted && sends) note(button, "click", "");
    },
    true,
  );
  addEventListener(
    "keydown",
    (event) => {
      const [field] = event.composedPath();
      if (event.isTrusted && event.key === "Enter" && field.localName === "input") note(field, "press", "Enter");
    },
    true,
  );
}
