import crypto from "node:crypto";

interface Instant {
  toZonedDateTimeISO(zone: unknown): Record<string, () => unknown>;
}

/** As much of it as is used here. Node has it from 26 on. */
declare const Temporal:
  | { Instant: { fromEpochMilliseconds(ms: number): Instant }; Now: { timeZoneId(): string } }
  | undefined;

/** Replaces a global class with one that makes the same objects, through `make`. */
export function interceptNew(name: string, make: (construct: (args: unknown[]) => object, args: unknown[]) => object) {
  const real = Reflect.get(globalThis, name);
  const value = new Proxy(real, {
    construct: (_, args, newTarget) => make((given) => Reflect.construct(real, given, newTarget), args),
  });
  real.prototype.constructor = value;
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
}

function followInDate(): void {
  const RealDate = Date;
  function FollowingDate(...args: unknown[]): unknown {
    if (!new.target) return new RealDate(RealDate.now()).toString();
    return Reflect.construct(RealDate, args.length > 0 ? args : [RealDate.now()], new.target);
  }
  FollowingDate.prototype = RealDate.prototype;
  Object.assign(globalThis, { Date: Object.setPrototypeOf(FollowingDate, RealDate) });
}

function followInTemporal(): void {
  if (typeof Temporal === "undefined") return;
  const { Instant, Now } = Temporal;
  const instant = (): Instant => Instant.fromEpochMilliseconds(Date.now());
  const zonedDateTimeISO = (zone: unknown = Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
  Object.assign(Now, {
    instant,
    zonedDateTimeISO,
    plainDateTimeISO: (zone: unknown) => zonedDateTimeISO(zone).toPlainDateTime?.(),
    plainDateISO: (zone: unknown) => zonedDateTimeISO(zone).toPlainDate?.(),
    plainTimeISO: (zone: unknown) => zonedDateTimeISO(zone).toPlainTime?.(),
  });
}

function followInIntl(): void {
  const { prototype } = Intl.DateTimeFormat;
  const { formatToParts } = prototype;
  prototype.formatToParts = function (date = Date.now()) {
    return formatToParts.call(this, date);
  };
  const formatOf = Object.getOwnPropertyDescriptor(prototype, "format")?.get;
  Object.defineProperty(prototype, "format", {
    get() {
      const format = formatOf?.call(this);
      return (date = Date.now()) => format(date);
    },
  });
}

/** Its first 48 bits are the time. The rest is as random as a UUID of version 4. */
function randomUUIDv7(options?: crypto.RandomUUIDOptions): string {
  const time = Date.now().toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${crypto.randomUUID(options).slice(15)}`;
}

/** From now on all that reads the wall clock takes it from `Date.now`, so that replacing that one moves them all. */
export function makeWallClocksFollowNow(): void {
  followInDate();
  Date.prototype.constructor = Date;
  followInTemporal();
  followInIntl();
  if ("randomUUIDv7" in crypto) Object.assign(crypto, { randomUUIDv7 });
  interceptNew("File", (construct, [bits, name, options]) =>
    construct([bits, name, { lastModified: Date.now(), ...(options as object) }]),
  );
}
