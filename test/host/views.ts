/** A step on the control with this label, as a preview would have recorded it. */
export const stepOn = (label, { target = {}, ...more } = {}) => ({
  ...{ action: "click", value: "", path: "/", overwrote: [], ...more },
  target: { tag: "button", label, key: "", classes: "", position: "", source: "", others: [], ...target },
});

export const sharedView = ({
  path = "/",
  steps = [],
  width = 1_280,
  local = {},
  session = {},
  databases = "[]",
  errors = [],
} = {}) => ({
  ...{ id: crypto.randomUUID(), path, steps, width, errors, recent: [] },
  storage: { local: Object.entries(local), session: Object.entries(session), databases, isWhole: true },
});
