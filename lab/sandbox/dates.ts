/** From now on `new Date()` and `Date()` take the time from `Date.now`, so that replacing that one moves them all. */
export function makeDatesFollowNow(): void {
  const RealDate = Date;
  function FollowingDate(...args: unknown[]): unknown {
    if (!new.target) return new RealDate(RealDate.now()).toString();
    return Reflect.construct(RealDate, args.length > 0 ? args : [RealDate.now()], new.target);
  }
  FollowingDate.prototype = RealDate.prototype;
  Object.assign(globalThis, { Date: Object.setPrototypeOf(FollowingDate, RealDate) });
}
