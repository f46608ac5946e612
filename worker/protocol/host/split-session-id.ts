/**
 * Returns the id of the session that one of a format 2 session's projects moves to. The Worker and the hosts migrate
 * separately, so both derive it. The first digits stay, since they name the pull request's branch.
 */
export function splitSessionId(sessionId: string, project: number): string {
  const tail = BigInt(`0x${sessionId.slice(-12)}`) ^ BigInt(project);
  return sessionId.slice(0, -12) + tail.toString(16).padStart(12, "0");
}
