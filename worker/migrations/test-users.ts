/** Format 2 kept one test sign-in for an app. It stays encrypted as it is. */
export function nameTheTestSignIn(kv: SyncKvStorage) {
  const sealed = kv.get("test-sign-in");
  if (sealed === undefined) return;
  kv.put("test-user-saved", sealed);
  kv.put("test-users", [{ id: "saved", name: "Test user", signs_in_afresh: false }]);
  kv.delete("test-sign-in");
}
