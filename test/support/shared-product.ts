import { afterAll, inject } from "vitest";
import { productAt } from "./product.ts";

/** For tests of our own screens, which need no app to run. */
export const SCRIPTED_HOST = { hasScriptedHost: true };

/**
 * The product that serves every file which asks for these settings. Call it at the top of a file.
 * It has no demo key. With `apiKey`, each user that this file registers connects that key.
 */
export async function sharedProduct(settings = {}, { apiKey = undefined } = {}) {
  const response = await fetch(inject("productPoolUrl"), { method: "POST", body: JSON.stringify(settings) });
  if (!response.ok) throw new Error(await response.text());
  const { port, dataDir } = await response.json();
  const users = [];
  // The product outlives this file, so the file's sessions must not keep their processes.
  afterAll(async () => {
    for (const user of users) await user.cleanUp();
  });
  return {
    ...productAt(port, dataDir),
    async onRegister(user) {
      users.push(user);
      if (apiKey) await user.connectKey(apiKey);
    },
  };
}
