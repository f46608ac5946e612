import { appsQuery, serversQuery, workQuery } from "../lib/queries.ts";
import { queryClient } from "../lib/query-client.ts";

export const refetchLists = () =>
  Promise.all(
    [workQuery(), appsQuery, serversQuery].map(({ queryKey }) => queryClient.invalidateQueries({ queryKey })),
  );
