import { execa } from "execa";

const DU_TIMEOUT_MS = 120_000;

/**
 * Measures the bytes that the folders take up, or gives 0 if that cannot be told. `du` does this off our thread, counts
 * a file with several names once, and follows no link, not even one that replaces a folder while it walks.
 */
export async function diskUsage(folders: string[]): Promise<number> {
  if (folders.length === 0) return 0;
  // `du` fails whenever a file vanishes under it, and still prints the total.
  const options = { reject: false, stderr: "ignore", timeout: DU_TIMEOUT_MS } as const;
  const { stdout } = await execa("du", ["-P", "-s", "-k", "-c", "--", ...folders], options);
  return (Number.parseInt(stdout?.split("\n").at(-1) ?? "", 10) || 0) * 1024;
}
