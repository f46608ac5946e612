export const MAX_MESSAGE_CHARS = 32_000;
export const MAX_TITLE_CHARS = 200;
export const MAX_DESCRIPTION_CHARS = 2_000;
export const MIN_PASSWORD_CHARS = 8;
export const MAX_PASSWORD_CHARS = 1_024;

/** This fits the longest message twice (its text and a text edit's intent) with every character escaped. */
export const MAX_JSON_BYTES = 512 * 1024;

/** This bounds a session's queue, and so the size of each status frame. */
export const MAX_QUEUED_TURNS = 50;

/** A checkpoint travels in parts of this size, so that the Worker's 128 MB never holds a whole project. */
export const BLOB_PART_BYTES = 8 * 1024 * 1024;

/** The host stops a turn at this age. The session object gives up on a silent host a little later. */
export const MAX_TURN_MS = 20 * 60_000;

export const MAX_ZIP_BYTES = 100 * 1024 * 1024;
export const MAX_PROJECT_BYTES = 500 * 1024 * 1024;
export const MAX_PROJECT_FILES = 50_000;

/** This limits an app's stored data, measured before compression. */
export const MAX_APP_DATA_BYTES = 500 * 1024 * 1024;

export const MAX_FETCH_MS = 5 * 60_000;

export const MAX_LOG_LINES = 1_000;
