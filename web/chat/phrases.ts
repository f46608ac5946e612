type Phrases = readonly [string, ...string[]];

export const PLAYFUL_WORDS: Phrases = [
  "Tinkering",
  "Sketching",
  "Whittling",
  "Polishing",
  "Untangling",
  "Sculpting",
  "Noodling",
  "Stitching",
  "Kneading",
  "Doodling",
  "Rearranging",
  "Fine-tuning",
];

export const CELEBRATIONS: Phrases = [
  "Ship It!",
  "Nailed it!",
  "All set!",
  "Fresh off the bench!",
  "That's a wrap!",
  "Ready when you are!",
  "Looking sharp!",
  "Reshaped!",
  "Ta-da!",
  "In the bag!",
  "Good to go!",
  "Hot off the press!",
  "Consider it done!",
  "Over to you!",
  "Another one down!",
  "Smooth landing!",
  "Take a look!",
  "Buttoned up!",
  "Right on cue!",
  "Off the list!",
  "Bullseye!",
  "Just like that!",
  "Signed and sealed!",
  "Across the line!",
  "There it is!",
  "Curtain up!",
  "Neat and tidy!",
  "Out of the oven!",
  "High five!",
  "On to the next!",
];

export const pick = (phrases: Phrases, random: () => number) =>
  phrases[Math.floor(random() * phrases.length)] ?? phrases[0];
