import { QueryClient } from "@tanstack/react-query";
import { isRefusal } from "./api-error.ts";

const STALE_MS = 5 * 60_000;

// A local install works with no network, so the browser's online flag must not pause requests.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: STALE_MS,
      retry: (failures, error) => failures < 1 && !isRefusal(error),
      networkMode: "always",
    },
    mutations: { networkMode: "always" },
  },
});
