import type { Dialect } from "../../../services/contract/dialect.js";
import type { ServiceHost } from "../../../services/contract/host.js";
import type { Director } from "../../director/director.js";
import type { EffectGate } from "./effect-gate.js";

/** What the links of one trial need of it. */
export interface LinkContext extends ServiceHost {
  director: Director;
  gate: EffectGate;
  dialect: Dialect;
  hasRelays: boolean;
}
