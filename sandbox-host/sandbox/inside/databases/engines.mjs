import { mysqlEngine } from "./mysql.mjs";
import { postgresEngine } from "./postgres.mjs";
import { sqliteEngine } from "./sqlite.mjs";

/** @import { DatabasePlaces } from "../protocol.ts" */
/** @import { Database, Engine, Survey } from "./types.ts" */

/** @param {DatabasePlaces} places */
export const enginesAt = ({ findSqlite, postgres, mysql }) => [
  sqliteEngine(findSqlite),
  ...(postgres ? [postgresEngine(postgres)] : []),
  ...(mysql ? [mysqlEngine(mysql)] : []),
];

/** @param {Engine[]} engines */
export async function databasesOf(engines) {
  const lists = engines.map(async (engine) => (await engine.list()).map((name) => ({ engine, name })));
  return (await Promise.all(lists)).flat();
}

/** @param {Database} database @returns {Promise<Survey>} */
export async function surveyOf(database) {
  const tables = [];
  for (const table of await database.tables()) tables.push(await database.profile(table));
  const columns = tables.flatMap((table) =>
    table.columns.flatMap(({ name, type, isRequired }) => [
      `${table.name}.${name} exists`,
      `${table.name}.${name} is ${isRequired ? "a required" : "an optional"} ${type}`,
    ]),
  );
  return { name: database.name, tables, facts: [...columns, ...(await database.rules())] };
}

/** @param {Engine[]} engines */
export async function surveyAll(engines) {
  const surveys = [];
  for (const { engine, name } of await databasesOf(engines)) {
    const database = engine.open(name);
    surveys.push(await surveyOf(database).finally(database.close));
  }
  return surveys;
}
