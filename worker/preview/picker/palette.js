// Finds the colours that the page is made of.
const MAX_ELEMENTS = 2000;
const MAX_COLOURS = 9;

/** The most used colours come first, but vivid ones before greys, since a brand's colour is used sparingly. */
export function paletteOf(hexOf) {
  const uses = new Map();
  for (const element of [document.body, ...document.body.querySelectorAll(":not(svg *)")].slice(0, MAX_ELEMENTS)) {
    if (element.getClientRects().length === 0) continue;
    const { color, backgroundColor } = getComputedStyle(element);
    for (const colour of [color, backgroundColor]) uses.set(colour, (uses.get(colour) ?? 0) + 1);
  }
  const isSolid = (colour) => hexOf("white", colour) === hexOf("black", colour);
  const byUse = [...uses].sort(([, a], [, b]) => b - a).map(([colour]) => colour);
  const colours = [...new Set(byUse.filter(isSolid).map((colour) => hexOf(colour)))];
  const isGrey = (hex) => {
    const parts = hex.match(/\w\w/g).map((part) => Number.parseInt(part, 16));
    return Math.max(...parts) - Math.min(...parts) < 32;
  };
  const vivid = colours.filter((hex) => !isGrey(hex)).slice(0, MAX_COLOURS - 3);
  return [...vivid, ...colours.filter(isGrey)].slice(0, MAX_COLOURS);
}
