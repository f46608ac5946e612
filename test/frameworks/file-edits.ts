/** Tables such as `scripts` are merged. */
export function withManifest(files, fields) {
  const manifest = JSON.parse(files["package.json"]);
  for (const [name, value] of Object.entries(fields))
    manifest[name] = typeof value === "object" ? { ...manifest[name], ...value } : value;
  return { ...files, "package.json": JSON.stringify(manifest, null, 2) };
}

/** Throws if the text is not there, so that a newer scaffolder cannot silently make a project tidy. */
export function withText(files, path, old, replacement) {
  const text = String(files[path]).replace(old, replacement);
  if (text === String(files[path])) throw new Error(`${path} does not hold ${old}`);
  return { ...files, [path]: text };
}

export const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));

export const PICTURE =
  '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><circle cx="20" cy="20" r="20"/></svg>';
