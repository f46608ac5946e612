import { proxy } from "valtio/vanilla";
import type { Viewport } from "../../worker/protocol/api/elements.ts";

type Device = "phone" | "tablet" | "desktop";

const WIDTHS: Record<Device, number> = { phone: 390, tablet: 768, desktop: 1024 };

interface ScreenState {
  /** Until a device is chosen, the app fills the available space. */
  device: Device | null;
  room: Viewport;
}

/** Returns the app's size and the scale that fits it. A phone is never wider than the space, nor a desktop narrower. */
export function pageSize({ device, room }: ScreenState) {
  let width = device ? WIDTHS[device] : room.width;
  if (device === "phone") width = Math.min(width, room.width);
  if (device === "desktop") width = Math.max(width, room.width);
  const scale = room.width > 0 ? Math.min(1, room.width / width) : 1;
  return { width, height: Math.round(room.height / scale), scale };
}

export function shownDevice({ device, room }: ScreenState): Device {
  if (device) return device;
  if (room.width === 0 || room.width > 900) return "desktop";
  return room.width > 600 ? "tablet" : "phone";
}

/** Holds the simulated screen on which the app is shown. */
export class ScreenStore {
  readonly state = proxy<ScreenState>({ device: null, room: { width: 0, height: 0 } });

  choose(device: Device) {
    this.state.device = device;
  }

  setRoom(room: Viewport) {
    this.state.room = room;
  }

  viewport(): Viewport | undefined {
    const { width, height } = pageSize(this.state);
    return height > 0 ? { width, height } : undefined;
  }
}
