import { afterAll } from "vitest";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { BOARD_APP, BOARD_USERS } from "../support/board-app.ts";
import { toolOutputIn } from "../support/model-service.ts";
import { startInProcessHost } from "./in-process.ts";

export const posting = (title) => [{ go_to: "/" }, { type: "Title", text: title }, { click: "Post" }];

/** Starts a host with a browser. `board` opens a session on the notice board, with its two test users. */
export async function startBoards() {
  const { model, sessionOf, close } = await startInProcessHost();
  const browserPath = await findBrowser();
  afterAll(close);
  return {
    model,
    outputs: () => model.calls.slice(1).map(toolOutputIn),
    async board(settings = {}) {
      const session = await sessionOf(BOARD_APP, { browserPath, ...settings });
      session.testUsers = BOARD_USERS;
      return session;
    },
  };
}
