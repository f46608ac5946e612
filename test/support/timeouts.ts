// These bound a hang. They leave room for a slow machine, so that no test passes or fails by its speed.
export const WAIT_TIMEOUT_MS = 180_000;
export const TEST_TIMEOUT_MS = 900_000;

/** A project's own checks run at the lowest priority, so they get little of a core while other tests run. */
export const BACKGROUND_CHECK_TIMEOUT_MS = 2 * WAIT_TIMEOUT_MS;
