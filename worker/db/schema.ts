import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";

export const users = sqliteTable("users", {
  id: text("id").primaryKey(),
  email: text("email").unique(),
  passwordHash: text("password_hash"),
  fullName: text("full_name"),
  userType: text("user_type", { enum: ["connected", "demo", "guest"] }).notNull(),
  createdAt: integer("created_at").notNull(),
  lastSeenAt: integer("last_seen_at").notNull(),
  /** This is the OpenID Connect issuer, a space, and its subject for this person. */
  oidcSubject: text("oidc_subject").unique(),
  disabledAt: integer("disabled_at"),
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
    /** The company's provider vouched for the person at this time. It is null for any other way in. */
    vouchedAt: integer("vouched_at"),
  },
  (table) => [index("sign_ins_user").on(table.userId)],
);

export const apps = sqliteTable("apps", {
  id: text("id").primaryKey(),
  name: text("name").notNull(),
  createdAt: integer("created_at").notNull(),
  monthlyTokenCap: integer("monthly_token_cap"),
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

const payer = () => text("payer", { enum: ["chatgpt", "api_key", "app_key", "demo_key"] }).notNull();

/** A row outlives its user, so that deleting an account does not refill the demo key's total. */
export const modelTurns = sqliteTable(
  "model_turns",
  {
    turnId: text("turn_id").primaryKey(),
    userId: text("user_id").references(() => users.id, { onDelete: "set null" }),
    payer: payer(),
    createdAt: integer("created_at").notNull(),
  },
  (table) => [
    index("model_turns_user").on(table.userId),
    index("model_turns_payer").on(table.payer),
    index("model_turns_time").on(table.createdAt),
  ],
);

/** The audit log keeps names and titles as they were, so that an entry outlives its person and its session. */
export const auditEvents = sqliteTable(
  "audit_events",
  {
    appId: appId(),
    /** Each app counts its own. */
    id: integer("id").notNull(),
    createdAt: integer("created_at").notNull(),
    name: text("name").notNull(),
    email: text("email"),
    action: text("action").notNull(),
    text: text("text").notNull(),
    sessionTitle: text("session_title"),
  },
  (table) => [primaryKey({ columns: [table.appId, table.id] })],
);

/** A turn that loses its host runs again, and pays again, so each run has a row. */
export const tokenUsage = sqliteTable(
  "token_usage",
  {
    turnId: text("turn_id").notNull(),
    runId: text("run_id").notNull(),
    appId: appId(),
    userId: text("user_id").notNull(),
    payer: payer(),
    /** It is written as 2027-01, in UTC. */
    month: text("month").notNull(),
    tokens: integer("tokens").notNull(),
    cachedTokens: integer("cached_tokens").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.turnId, table.runId] }),
    index("token_usage_app").on(table.appId, table.month),
  ],
);

/** Holds values that this installation generates once and keeps. */
export const installation = sqliteTable("installation", {
  name: text("name").primaryKey(),
  value: text("value").notNull(),
});
