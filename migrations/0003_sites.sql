CREATE TABLE `sites` (
	`label` text PRIMARY KEY NOT NULL,
	`session_id` text NOT NULL,
	`index_id` text NOT NULL,
	`expires_at` integer,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `sites_session` ON `sites` (`session_id`);