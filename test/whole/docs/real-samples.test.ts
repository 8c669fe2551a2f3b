import { it } from "vitest";
import { loadService } from "../../../lab/services/load.js";
import { describeWithPrograms, REAL_ENGINE } from "../../support/real-servers.js";
import { ON_REAL_SERVERS } from "./pages.js";
import { expectPageToHold } from "./reader.js";

for (const [page, service] of Object.entries(ON_REAL_SERVERS)) {
  const programs = service ? await (await loadService(service)).programs() : [];
  describeWithPrograms([...REAL_ENGINE, ...programs.map(({ name, path }) => path ?? name)], page, () => {
    it("works as it says", () => expectPageToHold(page));
  });
}
