import { baseAddress } from "./address.ts";

export const API_BASE = baseAddress(import.meta.env.VITE_API_URL, location.origin);
