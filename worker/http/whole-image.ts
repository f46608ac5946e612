import type { ImageType } from "../protocol/api/attachments.ts";

const JPEG_START_OF_SCAN = 0xda;

/** Skips the segments before the image data, since one of them may hold a complete thumbnail. */
function jpegEnds(bytes: Buffer): boolean {
  let at = 2;
  while (at + 4 <= bytes.length && bytes[at] === 0xff && bytes[at + 1] !== JPEG_START_OF_SCAN)
    at += bytes[at + 1] === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  return bytes.includes("ffd9", at, "hex");
}

/** Each test looks for the format's end marker. Cameras and editors may append data after it. */
export const IS_WHOLE: Record<ImageType, (bytes: Buffer) => boolean> = {
  "image/png": (bytes) => bytes.includes("0000000049454e44ae426082", 0, "hex"),
  "image/jpeg": jpegEnds,
  "image/gif": (bytes) => bytes.subarray(-16).includes("003b", 0, "hex"),
  "image/webp": (bytes) => bytes.length >= 8 + bytes.readUInt32LE(4),
  // An SVG has already been parsed in full.
  "image/svg+xml": () => true,
};
