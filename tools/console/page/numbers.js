export const RATE = 30; // ticks a second

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const percent = (share) => `${Math.round(100 * share)}%`;

/** The smallest of 1, 2, 5, 10, 20 and so on that is at least `size`. */
export function roundStep(size) {
  const decade = 10 ** Math.floor(Math.log10(size));
  return decade * [1, 2, 5, 10].find((each) => each * decade >= size);
}

/** The relay sends arrays as little-endian float32 in base64. */
export function floats(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Float32Array(bytes.buffer);
}
