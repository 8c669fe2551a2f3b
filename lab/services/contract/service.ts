import type { RealEngineName } from "../../model/history.js";
import type { RequestReader } from "../../source/traced-history.js";
import type { Processes } from "../../system/processes.js";
import type { Prerequisite } from "../../system/programs.js";
import type { Dialect } from "./dialect.js";
import type { ServiceHost } from "./host.js";
import type { Launcher } from "./launcher.js";
import type { NodeOptions, ServiceNode } from "./node.js";

export type Installed = Prerequisite & { path: string };

export type StartNodes<Mode = unknown> = (trial: ServiceHost<Mode>, options: NodeOptions) => Promise<ServiceNode[]>;

/** A lock service: the default export of the folder that has its name. `Mode` is what its nodes tell its launcher. */
export interface ServiceModule<Mode = unknown> {
  /** What its servers need. The server's own program is the last. */
  programs(): Promise<Prerequisite[]>;
  /** Why this engine cannot use the server that was found, if it cannot. */
  refusal?(server: Prerequisite, engine: RealEngineName): string | undefined;
  /** What `doctor` adds about it. */
  advice?(server: Prerequisite): string[];
  /** The recipe of an image with its programs, from the package's root. */
  dockerfile: string;
  /** Called once, where the servers run. What it makes with `processes` ends with the engine. */
  launcher(server: Installed, others: Installed[], processes: Processes): Launcher<Mode> | Promise<Launcher<Mode>>;
  dialect: Dialect;
  requests: RequestReader;
  /** Called once, in the lab. It throws if a package that it needs is missing. */
  nodes(): StartNodes<Mode>;
}
