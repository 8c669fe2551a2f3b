import { Command } from "commander";
import { plain } from "../../reports/text.js";
import type { DockerReadiness } from "../engines/real/docker/readiness.js";
import type { Prerequisite } from "../system/programs.js";
import { jsonFlag } from "./options.js";

export const doctorCommand = new Command("doctor")
  .description("say which engines this machine can run, what is missing, and how to get it")
  .addOption(jsonFlag())
  .action(async ({ json }: { json?: boolean }) => {
    const { canJumpClocks, findPrograms, isTooOld, unfitPlatform } = await import("../system/programs.js");
    const { dockerReadiness } = await import("../engines/real/docker/readiness.js");
    const { servicesReadiness } = await import("../services/readiness.js");
    const [programs, docker, services] = await Promise.all([findPrograms(), dockerReadiness(), servicesReadiness()]);
    const needed = programs.filter(({ name }) => name !== "libfaketime" || canJumpClocks());
    const unfit = unfitPlatform();
    const [redis] = programs;
    const engines = {
      sim: true,
      real: !unfit && needed.every(({ path }) => path !== undefined) && !isTooOld(redis.version ?? "0"),
      docker: !unfit && !("problem" in docker),
    };
    const heading = (name: "real" | "docker"): string =>
      engines[name] ? `✓ ${name.padEnd(8)}ready` : `✗ ${name.padEnd(8)}${unfit ?? "something is missing"}`;
    const lines = [
      `✓ sim     needs nothing but Node (${process.versions.node})`,
      heading("real"),
      ...needed.map(programLine),
      ...(await oldRedisLines(redis)),
      heading("docker"),
      ...dockerLines(docker),
      "Only for locks on other services than Redis (with Docker, just the package):",
      ...services.flatMap(({ service, needs }) => [`  ${service}`, ...needs.map(programLine)]),
    ];
    console.log(
      json ? JSON.stringify({ format: 1, engines, programs, docker, services }, null, 2) : lines.map(plain).join("\n"),
    );
    process.exitCode = engines.real || engines.docker ? 0 : 2;
  });

function programLine({ name, path, version, howToGet }: Prerequisite): string {
  if (path === undefined) return `    ✗ ${name} is missing. ${howToGet}`;
  return `    ✓ ${[name, version].filter(Boolean).join(" ")} at ${path}`;
}

async function oldRedisLines({ path, version, howToGet }: Prerequisite): Promise<string[]> {
  const { isAtLeast, isTooOld, OLDEST_REDIS } = await import("../system/programs.js");
  const { REDIS_VERSION } = await import("../services/redis/model/commands/server.js");
  const modelled = REDIS_VERSION.replace(/\.\d+$/, "");
  if (path === undefined || isAtLeast(version ?? "0", modelled)) return [];
  return isTooOld(version ?? "0")
    ? [`    ✗ That is not Redis ${OLDEST_REDIS} or later. ${howToGet}`]
    : [`    - The simulator models Redis ${modelled}, so a verdict on this one may differ. ${howToGet}`];
}

function dockerLines(docker: DockerReadiness): string[] {
  if ("problem" in docker) return [`    ✗ ${docker.problem}`];
  return [
    `    ✓ Docker ${docker.version}`,
    ...docker.images.map(({ name, isPulled }) =>
      isPulled ? `    ✓ ${name}` : `    - ${name} is not here yet; the first run will pull it`,
    ),
  ];
}
