import { createServer } from "vite";
import { ROOT } from "../boot/installation.mjs";
import { migrate } from "./migrate.ts";

await migrate(process.env.DATA_DIR ?? "");

process.chdir(ROOT);
const vite = await createServer({
  server: { host: "127.0.0.1", port: Number(process.env.PORT), strictPort: true },
  logLevel: "warn",
});
process.on("disconnect", () => vite.close().finally(() => process.exit()));
await vite.listen();
process.send?.("ready");
