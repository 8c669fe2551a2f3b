import { until } from "../../../system/waiting.js";
import type { Docker } from "./daemon.js";

const NOT_FOUND = 404;
const ALREADY_GOING = 409;

/** Resolves when it is gone, whether it never existed, still runs, or is removing itself. */
export function removeContainer({ client }: Docker, name: string): Promise<void> {
  const isGone = async (): Promise<boolean> => {
    try {
      await client.container.getById(name).remove({ force: true, v: true });
      return true;
    } catch (error) {
      const { statusCode } = error as { statusCode?: number };
      if (statusCode !== NOT_FOUND && statusCode !== ALREADY_GOING) throw error;
      return statusCode === NOT_FOUND;
    }
  };
  return until(`Docker to remove ${name}`, isGone, 50);
}
