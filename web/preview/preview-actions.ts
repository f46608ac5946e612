/** What the preview's buttons may do outside the preview. */
export interface PreviewActions {
  turnIsRunning: boolean;
  sendMessage(text: string): void;
  openSettings(): void;
}
