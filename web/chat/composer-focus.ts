export const COMPOSER_ID = "composer";
export const LOG_ID = "messages";

/** Moves focus off a button that is about to vanish. On a touch screen the composer would open the keyboard. */
export function keepFocusInChat() {
  const id = matchMedia("(pointer: coarse)").matches ? LOG_ID : COMPOSER_ID;
  document.getElementById(id)?.focus({ preventScroll: true });
}
