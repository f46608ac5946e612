// What a scripted host says, both in workerd and on loopback.

const PROJECT = {
  project_type: "vite",
  confidence: 1,
  configuration: { name: "Vite", port: 5173 },
  file_structure: { all_files: [] },
  fallback_mode: false,
  evidence: [],
  dependencies: [],
  scripts: {},
};

export const HEALTH = { isolated: true, version: "0", browser: true, load: 0, disk_full: false };

export const CONTROL_ANSWERS = {
  "/health": HEALTH,
  "/logs": ["one", "two", "three"],
  "/project": PROJECT,
  "/head": "b".repeat(40),
};

export const blobRef = () => ({ id: crypto.randomUUID(), parts: 1, sha256: "0".repeat(64) });
export const checkpoint = (digit = "a") => ({ format: 1, commit: digit.repeat(40), bundle: blobRef() });
