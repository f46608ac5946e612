// Prints what the databases of a running app hold.
import { json } from "node:stream/consumers";
import { enginesAt, surveyAll } from "./databases/engines.mjs";

const engines = enginesAt(/** @type {import("./protocol.ts").DatabasePlaces} */ (await json(process.stdin)));
console.log(JSON.stringify(await surveyAll(engines)));
