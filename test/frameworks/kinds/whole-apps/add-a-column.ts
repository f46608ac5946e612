import { expect } from "vitest";
import { addFile, run, say } from "../../../support/model-service.ts";

export const ACCOUNT = { email: "pat@example.com", password: "dummy-password" };

/** Signs in to seeded rows, has Codex add a column whose default is "Unassigned" and show it, and undoes that. */
export const addAColumn =
  (model, { files, command }) =>
  async ({ session, user, workspace: { send, preview } }) => {
    await preview.getByLabel("Email").fill(ACCOUNT.email);
    await preview.getByLabel("Password").fill(ACCOUNT.password);
    await preview.getByRole("button", { name: "Continue" }).click();
    await preview.getByText("Printer jams").waitFor();

    model.script(...Object.entries(files).map(([path, text]) => addFile(path, text)), run(command), say("Done."));
    const request = "Show who owns each ticket";
    await send(request);
    const sent = async () => (await session.messages()).find(({ content }) => content === request);
    await expect.poll(sent).toBeDefined();
    const { result, content } = await session.replyTo(await sent());
    expect(result, content).toMatchObject({ kind: "changed", verdict: { repairs: 0 } });
    expect(["passed", "partial"]).toContain(result.verdict.status);
    await preview.getByText("Printer jams (Unassigned)").waitFor();

    await user.call("POST", `/sessions/${session.id}/versions/${result.version_id}/undo`);
    await preview.getByText("Printer jams", { exact: true }).waitFor();
    const undone = async () => (await session.messages()).at(-1).content;
    await expect.poll(undone).toMatch(/no place for 1 value of `owner`/);
  };

export const SIGN_IN_FIELDS = `<label>Email <input name="email" /></label>
      <label>Password <input name="password" type="password" /></label>
      <button type="submit">Continue</button>`;
