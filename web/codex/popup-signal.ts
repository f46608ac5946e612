// Unlike window.opener, a broadcast still reaches the app after the popup has been to another site and back.
const channel = new BroadcastChannel("codex-connected");

export const announceCodexConnected = () => channel.postMessage(null);

export const onCodexConnected = (listener: () => void) => channel.addEventListener("message", listener);
