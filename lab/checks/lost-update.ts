import { nameOf } from "../explain/holder-names.js";
import { wayIn } from "../explain/suspects.js";
import type { HistoryEvent, StockEvent } from "../model/history.js";
import type { Hold } from "../trial/claims.js";
import { damageIn } from "../trial/cost.js";
import type { Trial } from "../trial/trial.js";
import { bugUnlessExcused } from "./blame.js";
import { type Check, type Detection, groupedByKey } from "./detection.js";
import { judgeOverlap } from "./overlap.js";

type Sale = Hold & { read: StockEvent; write: StockEvent };

const isSale = (hold: Hold): hold is Sale => hold.read !== undefined && hold.write?.accepted === true;

/** Another write was accepted between a holder's read and its accepted write: the stock was oversold. */
export const lostUpdate: Check = (trial, holds) => {
  if (trial.lock.permits > 1) return [];
  let positions: Map<HistoryEvent, number> | undefined;
  const positionOf = (event: StockEvent): number => {
    positions ??= new Map(trial.history.events.map((other, position) => [other, position]));
    return positions.get(event) ?? 0;
  };
  const isBefore = (first: StockEvent, second: StockEvent): boolean =>
    first.time < second.time || (first.time === second.time && positionOf(first) < positionOf(second));
  return groupedByKey(holds).flatMap((group) => {
    const sales = group.filter(isSale).sort((first, second) => (isBefore(first.write, second.write) ? -1 : 1));
    return sales.flatMap((sale, index) => {
      const previous = sales[index - 1];
      return previous && isBefore(sale.read, previous.write) ? [judgeLoss(previous, sale, trial)] : [];
    });
  });
};

function judgeLoss(lost: Sale, sale: Sale, trial: Trial): Detection {
  const [earlier, later] = lost.start <= sale.start ? [lost, sale] : [sale, lost];
  // With no write held up they were inside together, if only within one instant, as when both wake from a pause.
  const wereTogether = earlier.end > later.start || !(lost.write.late || sale.write.late);
  const overlap = wereTogether ? judgeOverlap([earlier], later, trial) : undefined;
  const { time, value } = sale.write;
  // It takes the blame of what let it happen. With no overlap, that is a write that landed after its release.
  const { blame, cause } = overlap ?? bugUnlessExcused(trial, "lost-update", "late-write", time);
  return {
    check: "lost-update",
    blame,
    cause,
    time,
    explain() {
      const told = overlap?.explain();
      const how = told?.summary ?? `${earlier.client}'s write landed after it had released the lock.`;
      const seller = nameOf(sale, trial);
      const whose = nameOf(lost, trial) === seller ? "its own other" : `${nameOf(lost, trial)}'s`;
      return {
        summary: `${how} ${seller} then wrote over ${whose} sale, so the stock was oversold.`,
        fix: told?.fix,
        suspect: told ? told.suspect : wayIn(earlier, false, trial),
        asides: told?.asides,
        damage: damageIn(trial),
        promise: "Nobody writes to the stock between a holder's read and its write.",
        climax: {
          client: seller,
          text: `writes ${value} from its old read: ${whose} sale is lost`,
        },
        clients: told?.clients ?? [earlier.client, later.client],
        since: Math.min(earlier.grant.time, later.grant.time),
      };
    },
  };
}
