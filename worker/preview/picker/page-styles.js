// Styles the app from a sheet of our own, so that no attribute of its elements is touched.
const sheet = new CSSStyleSheet();
export const isOwnSheet = (other) => other === sheet;

// A frame that has no picker of its own would take the click for itself.
const PICKING =
  "* { cursor: crosshair !important } iframe, embed, object, :disabled { pointer-events: none !important }";

const DECLARATIONS = {
  color: (value) => `color: ${value}`,
  background: (value) => `background-color: ${value}`,
  font_size: (value) => `font-size: ${value}px`,
  padding: (value) => `padding: ${value}px`,
  margin: (value) => `margin: ${value}px`,
  hidden: () => "display: none",
};

function tryOutRule({ selector, tryOut = {} }) {
  const declarations = Object.entries(tryOut).map(([name, value]) => `${DECLARATIONS[name](value)} !important;`);
  return declarations.length > 0 ? `${selector} { ${declarations.join(" ")} }` : "";
}

export function stylePage({ picking, watch }, ownFrames) {
  const open = ownFrames.map((selector) => `${selector} { pointer-events: auto !important }`).join("");
  const rules = (picking ? PICKING + open : "") + (watch ? tryOutRule(watch) : "");
  sheet.replaceSync(rules);
  const others = document.adoptedStyleSheets.filter((other) => other !== sheet);
  document.adoptedStyleSheets = rules ? [...others, sheet] : others;
}
