import { quote } from "../../sandbox/sandbox.ts";
import { SERVICE_HOST, type ServiceDefinition } from "./service.ts";
import { findSystemProgram } from "./system-program.ts";

const PORT = 6379;

const system = {
  places: ["/usr/bin/valkey-server", "/usr/local/bin/redis-server", "/usr/bin/redis-server"],
  debian: "redis-server",
};

export const redis: ServiceDefinition = {
  port: PORT,
  isDatabase: false,
  signs: { package: /^(redis|ioredis|bull|bullmq|connect-redis|django-redis)$/, image: /redis|valkey/ },
  naming: {
    scheme: /^rediss?:\/\//,
    usual: ["REDIS_URL"],
    whole: /^REDIS_(URL|URI)$/,
    part: /^(?:\w+_)?REDIS_(HOST|PORT|PASS)(?:WORD)?$/,
    address: `redis://${SERVICE_HOST}:${PORT}`,
    parts: { HOST: SERVICE_HOST, PORT: `${PORT}`, PASS: "" },
  },
  system,
  start: () => ({
    command: `mkdir -p redis && exec ${quote(findSystemProgram({ system }) ?? "")} --bind ${SERVICE_HOST} --port ${PORT} --dir redis --appendonly yes --save ''`,
    until: { line: "Ready to accept connections" },
  }),
};
