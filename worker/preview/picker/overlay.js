// Draws outlines in a shadow root. A content policy allows constructed sheets and style properties, but no style tag.
const sheet = new CSSStyleSheet();
sheet.replaceSync(`
  :host { all: initial !important; position: fixed !important; inset: 0 !important; pointer-events: none !important; }
  :host::backdrop { display: none !important; }
  div { position: absolute; border-radius: 3px; outline: 2px solid #6355f0; box-shadow: 0 0 0 3px #fffc; }
  .hover { outline-width: 1px; box-shadow: 0 0 0 2px #fffc; background: #6355f01f; }
  div[data-label]::after {
    content: attr(data-label); position: absolute; top: var(--label-top); left: var(--label-left);
    box-sizing: border-box; min-width: 20px; padding: 0 5px; border-radius: 10px; box-shadow: 0 0 0 2px #fff;
    background: #5546e8; color: #fff; font: 600 11px/20px system-ui, sans-serif; text-align: center;
  }
`);

const host = document.createElement("reshape-overlay");
host.popover = "manual";
host.ariaHidden = "true";
const root = host.attachShadow({ mode: "open" });
root.adoptedStyleSheets = [sheet];
let coveredModal;

/** The top layer is above every z-index, and whatever entered it last is on top. */
function raise() {
  const modal = document.querySelector(":modal");
  if (host.isConnected && modal === coveredModal) return;
  coveredModal = modal;
  host.remove();
  document.documentElement.append(host);
  host.showPopover();
}

/** With nothing to draw, nothing of ours is in the page. */
export function draw(outlines) {
  const visible = outlines.filter(({ element }) => element?.isConnected && element.getClientRects().length > 0);
  if (visible.length === 0) return host.remove();
  raise();
  const boxes = visible.map(({ element }) => element.getBoundingClientRect());
  while (root.children.length > visible.length) root.lastChild.remove();
  visible.forEach(({ kind, label }, index) => {
    const { left, top, width, height } = boxes[index];
    const outline = root.children[index] ?? root.appendChild(document.createElement("div"));
    outline.className = kind;
    if (label) outline.dataset.label = label;
    else delete outline.dataset.label;
    const lengths = {
      left,
      top,
      width,
      height,
      "--label-top": top < 14 ? 2 : -14,
      "--label-left": left < 14 ? 2 : -14,
    };
    for (const [name, length] of Object.entries(lengths)) outline.style.setProperty(name, `${length}px`);
  });
}
