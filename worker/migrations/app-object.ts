/** Format 2 kept one test sign-in for an app. It stays encrypted as it is. */
function nameTheTestSignIn(kv: SyncKvStorage) {
  const sealed = kv.get("test-sign-in");
  if (sealed === undefined) return;
  kv.put("test-user-saved", sealed);
  kv.put("test-users", [{ id: "saved", name: "Test user", signs_in_afresh: false }]);
  kv.delete("test-sign-in");
}

/** Format 2 kept the last replaced file under a name of its own. */
function listTheRetiredFile(kv: SyncKvStorage, appId: string) {
  const blob = kv.get<{ id: string }>("retired");
  if (!blob) return;
  kv.put(`retired/apps/${appId}/${blob.id}/0`, { owner: { appId }, blob, at: Date.now() });
  kv.delete("retired");
}

/** Each step leaves an object that does not need it as it is. */
export function migrateApp(kv: SyncKvStorage, appId: string) {
  nameTheTestSignIn(kv);
  listTheRetiredFile(kv, appId);
}
