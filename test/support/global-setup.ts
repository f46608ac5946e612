import type { TestProject } from "vitest/node";
import { sendJson, serveOnLoopback } from "./loopback.ts";
import { startModelRouter } from "./model-service.ts";
import { type Product, startProduct } from "./product.ts";
import { startWithScriptedHost } from "./scripted-host.ts";

/** Owns the products that test files share. Each is started when a file first asks for its settings. */
export default async function setup({ provide }: TestProject) {
  const router = await startModelRouter();
  const products = new Map<string, Promise<Product>>();

  async function start({ hasScriptedHost, ...settings }) {
    const product = await (hasScriptedHost ? startWithScriptedHost : startProduct)({
      ...settings,
      MODEL_BASE_URL: router.url,
    });
    // A product has a process group of its own, which Ctrl-C does not reach.
    process.once("exit", product.stop);
    return product;
  }

  const pool = await serveOnLoopback(async (_request, response, body) => {
    const settings = JSON.parse(body);
    const key = JSON.stringify(Object.entries(settings).sort());
    if (!products.has(key)) products.set(key, start(settings));
    const { port, dataDir } = await products.get(key);
    sendJson(response, 200, { port, dataDir });
  });
  provide("productPoolUrl", pool.url);

  return async () => {
    pool.close();
    const started = await Promise.allSettled(products.values());
    await Promise.all(started.map(({ value }) => value?.dispose()));
    router.close();
  };
}
