import type { Report } from "../../lab/model/report.js";

/** What the page carries. */
export interface PageData {
  report: Report;
  /** A record from a finding's `history` path to its timeline, as JSON, gzipped, in base64. */
  timelines: string;
}

/** What the build leaves for the page's template. */
export interface PageAssets {
  script: string;
  style: string;
}
