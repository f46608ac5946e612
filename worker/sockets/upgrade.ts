import { toAppError } from "../lib/errors.ts";
import { CloseCode } from "../protocol/api/frames.ts";
import { AppError, type ErrorCode } from "../protocol/common/errors.ts";

const INTERNAL_ERROR = 1011;

const CLOSE_CODE_BY_ERROR: Partial<Record<ErrorCode, number>> = {
  invalid_token: CloseCode.invalidToken,
  forbidden: CloseCode.forbidden,
  session_not_found: CloseCode.notFound,
  conflict: CloseCode.replaced,
  invalid_input: CloseCode.invalid,
};

export function closeWithError(socket: WebSocket, error: AppError) {
  socket.send(JSON.stringify({ type: "error", data: error.body }));
  socket.close(CLOSE_CODE_BY_ERROR[error.code] ?? INTERNAL_ERROR, error.code);
}

/** Runs `connect`, and turns its refusal into an error frame and a close code, which a browser can read. */
export async function upgradeOrRefuse(request: Request, connect: () => Promise<Response>): Promise<Response> {
  if (request.headers.get("upgrade")?.toLowerCase() !== "websocket") {
    throw new AppError("upgrade_required", "Connect to this address with a WebSocket.");
  }
  try {
    return await connect();
  } catch (error) {
    const { 0: client, 1: server } = new WebSocketPair();
    server.accept();
    closeWithError(server, toAppError(error));
    return new Response(null, { status: 101, webSocket: client });
  }
}
