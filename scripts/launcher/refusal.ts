export { refuse } from "../boot/refusal.mjs";
