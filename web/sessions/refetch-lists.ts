import { serversQuery, sessionsQuery } from "../lib/queries.ts";
import { queryClient } from "../lib/query-client.ts";

export const refetchLists = () =>
  Promise.all([sessionsQuery, serversQuery].map(({ queryKey }) => queryClient.invalidateQueries({ queryKey })));
