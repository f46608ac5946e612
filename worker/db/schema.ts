import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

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

/** A token is good only while its row exists. */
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
  },
  (table) => [index("sessions_user").on(table.userId, table.updatedAt)],
);
export type SessionRow = typeof sessions.$inferSelect;

/** Knowing a label is what lets a browser see a preview. */
export const previewGrants = sqliteTable(
  "preview_grants",
  {
    label: text("label").primaryKey(),
    sessionId: text("session_id")
      .notNull()
      .references(() => sessions.id, { onDelete: "cascade" }),
    /** The secret in a review link. Null for the owner's grant. */
    reviewToken: text("review_token").unique(),
  },
  (table) => [index("preview_grants_session").on(table.sessionId)],
);

/** A row outlives its user, so that deleting an account does not refill the demo key's total. */
export const modelTurns = sqliteTable(
  "model_turns",
  {
    turnId: text("turn_id").primaryKey(),
    userId: text("user_id").references(() => users.id, { onDelete: "set null" }),
    payer: text("payer", { enum: ["chatgpt", "api_key", "demo_key"] }).notNull(),
    createdAt: integer("created_at").notNull(),
  },
  (table) => [
    index("model_turns_user").on(table.userId),
    index("model_turns_payer").on(table.payer),
    index("model_turns_time").on(table.createdAt),
  ],
);

/** Values that this installation makes up once and keeps. */
export const installation = sqliteTable("installation", {
  name: text("name").primaryKey(),
  value: text("value").notNull(),
});
