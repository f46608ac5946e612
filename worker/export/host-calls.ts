import { fetchFromHost } from "../host/client.ts";
import { AppError, ErrorBody } from "../protocol/errors.ts";
import type { CheckOrder, DownloadOrder, PushOrder } from "../protocol/export.ts";

type Orders = { download: DownloadOrder; check: CheckOrder; push: PushOrder };

/** These may take minutes, and the host sets their time limits. */
export async function orderFromHost<Job extends keyof Orders>(sessionId: string, job: Job, input: Orders[Job]) {
  const call = { target: "control", method: "POST", path: `/export/${job}`, sessionId, input } as const;
  const response = await fetchFromHost(call, {});
  if (response.ok) return response;
  const refusal = ErrorBody.safeParse(await response.json().catch(() => undefined)).data;
  const detail = refusal?.detail ?? "The sandbox host failed. Please try again.";
  throw new AppError(refusal?.code === "conflict" ? "conflict" : "upstream_failed", detail);
}
