import type { Measurement } from "./measure.js";

/** One line of the benchmark's table. */
export type Row = { what: string; measured: string; ratio?: string };

export const figure = (value: number): string =>
  value < 10 ? value.toFixed(2) : value < 100 ? value.toFixed(1) : Math.round(value).toLocaleString("en-US");

export const times = (value: number): string => `${figure(value)} ×`;
export const timeOf = ({ seconds }: Pick<Measurement, "seconds">): string => `${figure(seconds)} s`;
export const memoryOf = ({ peakMegabytes }: Measurement): string => `${Math.round(peakMegabytes)} MB`;
export const rateOf = ({ trials, seconds }: Measurement): number => trials / seconds;
