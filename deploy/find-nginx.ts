import { existsSync, mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";

const UNPACKED = join(import.meta.dirname, "../node_modules/.cache/nginx");

export const NO_NGINX =
  'The load balancer\'s test needs nginx: install it, as with "brew install nginx" or "dnf install nginx".';

export function findNginx(): string | undefined {
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin", join(UNPACKED, "usr/sbin")];
  return folders.map((folder) => join(folder, "nginx")).find(existsSync);
}

/** Debian's package is only unpacked: that needs no root, and starts no service. */
export async function provideNginx() {
  if (!findNginx() && existsSync("/etc/debian_version")) {
    console.log("Fetching nginx for the load balancer's test.");
    mkdirSync(UNPACKED, { recursive: true });
    const run = execa({ cwd: UNPACKED, reject: false, shell: true });
    const fetch = () => run`apt-get download nginx && dpkg-deb --extract nginx_*.deb .`;
    if ((await fetch()).failed) await run`apt-get update -qq`.then(fetch);
  }
  if (!findNginx()) console.error(NO_NGINX);
}
