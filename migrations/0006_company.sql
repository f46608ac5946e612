CREATE TABLE `audit_events` (
	`app_id` text NOT NULL,
	`id` integer NOT NULL,
	`created_at` integer NOT NULL,
	`name` text NOT NULL,
	`email` text,
	`action` text NOT NULL,
	`text` text NOT NULL,
	`session_title` text,
	PRIMARY KEY(`app_id`, `id`),
	FOREIGN KEY (`app_id`) REFERENCES `apps`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `token_usage` (
	`turn_id` text NOT NULL,
	`run_id` text NOT NULL,
	`app_id` text NOT NULL,
	`user_id` text NOT NULL,
	`payer` text NOT NULL,
	`month` text NOT NULL,
	`tokens` integer NOT NULL,
	`cached_tokens` integer NOT NULL,
	PRIMARY KEY(`turn_id`, `run_id`),
	FOREIGN KEY (`app_id`) REFERENCES `apps`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `token_usage_app` ON `token_usage` (`app_id`,`month`);--> statement-breakpoint
ALTER TABLE `apps` ADD `monthly_token_cap` integer;--> statement-breakpoint
ALTER TABLE `sign_ins` ADD `vouched_at` integer;--> statement-breakpoint
ALTER TABLE `users` ADD `oidc_subject` text;--> statement-breakpoint
ALTER TABLE `users` ADD `disabled_at` integer;--> statement-breakpoint
CREATE UNIQUE INDEX `users_oidc_subject_unique` ON `users` (`oidc_subject`);