ALTER TABLE `preview_grants` ADD `review_token` text;--> statement-breakpoint
CREATE UNIQUE INDEX `preview_grants_review_token_unique` ON `preview_grants` (`review_token`);