export const mutualExclusion = (permits: number): string =>
  permits === 1 ? "One holder at a time." : `At most ${permits} holders at a time.`;

export const RISING_TOKENS = "Each grant has a greater token than all before it.";

export const NOTHING_LEFT = "Once a call has settled, it keeps nobody out.";
