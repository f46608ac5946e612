import { quote } from "../../sandbox/sandbox.ts";
import { OWN_DATABASE, SERVICE_HOST, type ServiceDefinition } from "./service.ts";

const PORT = 27017;

/** The data folder is copied for each test, so the journal is small, and no diagnostics are kept. */
const SETTINGS = [
  `--bind_ip ${SERVICE_HOST} --port ${PORT} --nounixsocket --quiet`,
  "--wiredTigerCacheSizeGB 0.25 --journalCommitInterval 20",
  "--wiredTigerEngineConfigString 'log=(file_max=2MB,prealloc=false)'",
  "--setParameter diagnosticDataCollectionEnabled=false",
].join(" ");

export const mongodb: ServiceDefinition = {
  port: PORT,
  isDatabase: true,
  signs: {
    package: /^(mongoose|mongodb|(flask-)?(pymongo|mongoengine)|motor|beanie)$/,
    image: /(^|\/)mongo(db)?(:|$)/,
  },
  naming: {
    scheme: /^mongodb(\+srv)?:\/\//,
    usual: ["MONGODB_URI", "MONGO_URI"],
    whole: /^(\w*(MONGO|ATLAS)\w*|DATABASE_|DB_|CONNECTION_)(URL|URI|STRING)$|^DATABASE$/,
    part: /^(?:\w+_)?MONGO(?:DB)?_(HOST|PORT)$/,
    address: `mongodb://${SERVICE_HOST}:${PORT}/${OWN_DATABASE}`,
    parts: { HOST: SERVICE_HOST, PORT: `${PORT}` },
  },
  runtimeFor: () => "mongodb=8.0",
  // Its log is many lines of JSON, which would push the app's own out.
  start: ({ programs }) => ({
    command: `mkdir -p mongodb && ${quote(`${programs}/mongod`)} --dbpath mongodb ${SETTINGS} | grep --line-buffered -E '"s":"[EF]"|Waiting for connections'`,
    until: { line: "Waiting for connections" },
  }),
};
