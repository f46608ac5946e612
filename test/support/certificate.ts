import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

/** Makes a self-signed certificate for an IP address, which is therefore its own authority. */
export async function makeCertificate(address: string) {
  const folder = await mkdtemp(join(tmpdir(), "reshape-test-"));
  const keyFile = join(folder, "key.pem");
  const caFile = join(folder, "cert.pem");
  await execa`openssl req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test
    -addext subjectAltName=IP:${address} -keyout ${keyFile} -out ${caFile}`;
  return {
    caFile,
    key: await readFile(keyFile),
    cert: await readFile(caFile),
    remove: () => rm(folder, { recursive: true }),
  };
}
