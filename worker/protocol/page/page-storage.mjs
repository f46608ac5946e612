// @ts-nocheck: this runs in a page, and the DOM's types would change those of the whole host.

/**
 * Copies what a page has stored from the preview to the check's browser. It is sent to both as text, so it can use
 * nothing from outside its own body.
 */
export function pageStorage() {
  const done = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = request.oncomplete = () => resolve(request.result);
      request.onerror = request.onabort = request.onblocked = () => reject(request.error);
    });
  const toText = (buffer) => Array.from(new Uint8Array(buffer), (byte) => String.fromCharCode(byte)).join("");
  const toBytes = (text) => Uint8Array.from(text, (character) => character.charCodeAt(0));
  const packAll = (values) => Promise.all([...values].map(pack));

  /** JSON cannot represent most IndexedDB types, so every value but a primitive is packed as `[kind, content]`. */
  async function pack(value) {
    if (value === undefined) return ["undefined"];
    if (typeof value === "bigint") return ["BigInt", `${value}`];
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof Date) return ["Date", value.getTime()];
    if (value instanceof Blob) return ["Blob", toText(await value.arrayBuffer()), value.type];
    if (value instanceof ArrayBuffer) return ["ArrayBuffer", toText(value)];
    if (value instanceof Uint8Array) return ["Uint8Array", toText(value.slice().buffer)];
    const kind = [Array, Map, Set].find((known) => value instanceof known);
    return kind ? [kind.name, await packAll(value)] : ["Object", await packAll(Object.entries(value))];
  }

  function unpack(packed) {
    if (!Array.isArray(packed)) return packed;
    const [kind, content, type] = packed;
    const makers = {
      BigInt: () => BigInt(content),
      Date: () => new Date(content),
      Blob: () => new Blob([toBytes(content)], { type }),
      ArrayBuffer: () => toBytes(content).buffer,
      Uint8Array: () => toBytes(content),
      Array: () => content.map(unpack),
      Map: () => new Map(content.map(unpack)),
      Set: () => new Set(content.map(unpack)),
      Object: () => Object.fromEntries(content.map(unpack)),
    };
    return makers[kind]?.();
  }

  async function readStore(database, name, budget) {
    const store = database.transaction(name).objectStore(name);
    const { keyPath, autoIncrement } = store;
    const indexes = [...store.indexNames]
      .map((index) => store.index(index))
      .map(({ name, keyPath, unique, multiEntry }) => ({ name, keyPath, unique, multiEntry }));
    const [keys, values] = await Promise.all([store.getAllKeys(null, budget), store.getAll(null, budget)].map(done));
    if (keys.length === budget) throw new RangeError("Too many records");
    return { name, keyPath, autoIncrement, indexes, keys: await pack(keys), values: await pack(values) };
  }

  async function readDatabase({ name }, maxRecords) {
    const database = await done(indexedDB.open(name));
    try {
      const stores = [...database.objectStoreNames].map((store) => readStore(database, store, maxRecords));
      return { name, version: database.version, stores: await Promise.all(stores) };
    } finally {
      database.close();
    }
  }

  async function writeDatabase({ name, version, stores }) {
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      for (const { name, keyPath, autoIncrement, indexes, ...records } of stores) {
        const store = opening.result.createObjectStore(name, { keyPath, autoIncrement });
        for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
        const keys = unpack(records.keys);
        for (const [at, value] of unpack(records.values).entries())
          store.put(value, keyPath === null ? keys[at] : undefined);
      }
    };
    (await done(opening)).close();
  }

  const entriesOf = (area) => Object.keys(area).map((key) => [key, area.getItem(key)]);

  return {
    readEntries: () => ({ local: entriesOf(localStorage), session: entriesOf(sessionStorage) }),
    async clear() {
      localStorage.clear();
      sessionStorage.clear();
      for (const { name } of await indexedDB.databases()) if (name) indexedDB.deleteDatabase(name);
    },
    async readDatabases(maxRecords) {
      const databases = await indexedDB.databases();
      return JSON.stringify(await Promise.all(databases.map((database) => readDatabase(database, maxRecords))));
    },
    async write({ local, session, databases }) {
      for (const [key, value] of local) localStorage.setItem(key, value);
      for (const [key, value] of session) sessionStorage.setItem(key, value);
      await Promise.all(JSON.parse(databases).map(writeDatabase));
    },
  };
}
