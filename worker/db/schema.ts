import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";

export const users = sqliteTable("users", {
  id: text("id").primaryKey(),
  email: text("email").unique(),
  passwordHash: text("password_hash"),
  fullName: text("full_name"),
  userType: text("user_type", { enum: ["connected", "demo", "guest"] }).notNull(),
  createdAt: integer("created_at").notNull(),
  lastSeenAt: integer("last_seen_at").notNull(),
});
export type UserRow = typeof users.$inferSelect;

/** A token is valid only while its row exists. */
export const signIns = sqliteTable(
  "sign_ins",
  {
    id: text("id").primaryKey(),
    userId: text("user_id")
      .notNull()
      .references(() => users.id, { onDelete: "cascade" }),
    renewedAt: integer("renewed_at").notNull(),
  },
  (table) => [index("sign_ins_user").on(table.userId)],
);

export const apps = sqliteTable("apps", {
  id: text("id").primaryKey(),
  name: text("name").notNull(),
  createdAt: integer("created_at").notNull(),
});
export type AppRow = typeof apps.$inferSelect;

const role = () => text("role", { enum: ["viewer", "editor", "owner"] }).notNull();
const appId = () =>
  text("app_id")
    .notNull()
    .references(() => apps.id, { onDelete: "cascade" });

export const appMembers = sqliteTable(
  "app_members",
  {
    appId: appId(),
    userId: text("user_id")
      .notNull()
      .references(() => users.id, { onDelete: "cascade" }),
    role: role(),
    joinedAt: integer("joined_at").notNull(),
  },
  (table) => [primaryKey({ columns: [table.appId, table.userId] }), index("app_members_user").on(table.userId)],
);

export const invitations = sqliteTable(
  "invitations",
  {
    id: text("id").primaryKey(),
    tokenHash: text("token_hash").notNull().unique(),
    appId: appId(),
    role: role(),
    expiresAt: integer("expires_at").notNull(),
    /** These users created the invitation or have used it. */
    knownTo: text("known_to", { mode: "json" }).$type<string[]>().notNull(),
  },
  (table) => [index("invitations_app").on(table.appId)],
);

export const sessions = sqliteTable(
  "sessions",
  {
    id: text("id").primaryKey(),
    userId: text("user_id")
      .notNull()
      .references(() => users.id),
    title: text("title").notNull(),
    description: text("description"),
    demoId: text("demo_id"),
    createdAt: integer("created_at").notNull(),
    updatedAt: integer("updated_at").notNull(),
    appId: text("app_id").references(() => apps.id),
  },
  (table) => [index("sessions_user").on(table.userId, table.updatedAt), index("sessions_app").on(table.appId)],
);
export type SessionRow = typeof sessions.$inferSelect;

/** Lists sessions of an earlier release whose objects must migrate before the session lists are correct. */
export const sessionsToMigrate = sqliteTable("sessions_to_migrate", {
  sessionId: text("session_id")
    .primaryKey()
    .references(() => sessions.id, { onDelete: "cascade" }),
});

/** The label is the secret: any browser that knows it can see the preview. */
export const previewGrants = sqliteTable(
  "preview_grants",
  {
    label: text("label").primaryKey(),
    sessionId: text("session_id")
      .notNull()
      .references(() => sessions.id, { onDelete: "cascade" }),
    /** The token is the secret in a review link. It is null for a member's own address. */
    reviewToken: text("review_token").unique(),
    /** This member owns the address, which opens only while they have access. */
    userId: text("user_id"),
  },
  (table) => [uniqueIndex("preview_grants_member").on(table.sessionId, table.userId)],
);

/** Any browser that knows a label can see that built copy. Updating `index_id` switches versions atomically. */
export const sites = sqliteTable(
  "sites",
  {
    label: text("label").primaryKey(),
    sessionId: text("session_id")
      .notNull()
      .references(() => sessions.id, { onDelete: "cascade" }),
    indexId: text("index_id").notNull(),
    expiresAt: integer("expires_at"),
    /** The choices list the files that the user has added or kept back. */
    choices: text("choices", { mode: "json" }),
  },
  (table) => [index("sites_session").on(table.sessionId)],
);

/** A row outlives its user, so that deleting an account does not refill the demo key's total. */
export const modelTurns = sqliteTable(
  "model_turns",
  {
    turnId: text("turn_id").primaryKey(),
    userId: text("user_id").references(() => users.id, { onDelete: "set null" }),
    payer: text("payer", { enum: ["chatgpt", "api_key", "app_key", "demo_key"] }).notNull(),
    createdAt: integer("created_at").notNull(),
  },
  (table) => [
    index("model_turns_user").on(table.userId),
    index("model_turns_payer").on(table.payer),
    index("model_turns_time").on(table.createdAt),
  ],
);

/** Holds values that this installation generates once and keeps. */
export const installation = sqliteTable("installation", {
  name: text("name").primaryKey(),
  value: text("value").notNull(),
});
