/** What a row's event word says. The odd ones are about taking the lock. */
export const STEP = {
  released: 0,
  acquired: 1,
  /** `release`, `unlock`: a `released` may follow. */
  releasing: 2,
  /** The grant in some logs, and the attempt in others. */
  acquire: 3,
  /** `locked`, `granted`: the grant, unless the log also has `acquired`. */
  granted: 5,
  /** `lock`, `acquiring`. */
  asked: 7,
  failed: 9,
} as const;
export type LogStep = (typeof STEP)[keyof typeof STEP];

export const isTaking = (step: number): boolean => (step & 1) === 1;
