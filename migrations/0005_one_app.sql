CREATE TABLE `sessions_to_migrate` (
	`session_id` text PRIMARY KEY NOT NULL,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
INSERT INTO `sessions_to_migrate` SELECT `id` FROM `sessions` WHERE `is_unsettled` OR `app_id` IS NOT NULL;--> statement-breakpoint
ALTER TABLE `sessions` DROP COLUMN `is_unsettled`;