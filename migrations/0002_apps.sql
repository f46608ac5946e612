CREATE TABLE `app_members` (
	`app_id` text NOT NULL,
	`user_id` text NOT NULL,
	`role` text NOT NULL,
	`joined_at` integer NOT NULL,
	PRIMARY KEY(`app_id`, `user_id`),
	FOREIGN KEY (`app_id`) REFERENCES `apps`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`user_id`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `app_members_user` ON `app_members` (`user_id`);--> statement-breakpoint
CREATE TABLE `apps` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `invitations` (
	`id` text PRIMARY KEY NOT NULL,
	`token_hash` text NOT NULL,
	`app_id` text NOT NULL,
	`role` text NOT NULL,
	`expires_at` integer NOT NULL,
	`known_to` text NOT NULL,
	FOREIGN KEY (`app_id`) REFERENCES `apps`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `invitations_token_hash_unique` ON `invitations` (`token_hash`);--> statement-breakpoint
CREATE INDEX `invitations_app` ON `invitations` (`app_id`);--> statement-breakpoint
DROP INDEX `preview_grants_session`;--> statement-breakpoint
ALTER TABLE `preview_grants` ADD `user_id` text;--> statement-breakpoint
CREATE UNIQUE INDEX `preview_grants_member` ON `preview_grants` (`session_id`,`user_id`);--> statement-breakpoint
ALTER TABLE `sessions` ADD `app_id` text REFERENCES apps(id);--> statement-breakpoint
ALTER TABLE `sessions` ADD `is_unsettled` integer DEFAULT true NOT NULL;--> statement-breakpoint
CREATE INDEX `sessions_app` ON `sessions` (`app_id`);--> statement-breakpoint
UPDATE `preview_grants` SET `user_id` = (SELECT `user_id` FROM `sessions` WHERE `id` = `session_id`) WHERE `review_token` IS NULL;
