import { useQuery } from "@tanstack/react-query";
import { hc, parseResponse } from "hono/client";
import type { SignInOptions } from "../../worker/protocol/api/accounts.ts";
import type { Api } from "../../worker/routes/api.ts";
import { API_BASE } from "./api-base.ts";

const OPEN: SignInOptions = { needs_invitation: false, has_demo: true, has_passwords: true, provider: null };

/**
 * Returns undefined until they are known. If they cannot be fetched, every way is shown, and the server refuses what
 * it must. This has a client of its own, since the usual one would pull zod into the landing page.
 */
export function useSignInOptions(): SignInOptions | undefined {
  const { data, isError } = useQuery({
    queryKey: ["sign-in-options"],
    queryFn: () => parseResponse(hc<Api>(API_BASE).api.auth.options.$get()),
    retry: false,
  });
  return data ?? (isError ? OPEN : undefined);
}
