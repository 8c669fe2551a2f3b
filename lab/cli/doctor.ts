import { Command } from "commander";
import { plain } from "../../reports/text.js";
import type { DockerReadiness } from "../engines/real/docker/readiness.js";
import type { Prerequisite } from "../system/programs.js";
import { jsonFlag } from "./options.js";

export const doctorCommand = new Command("doctor")
  .description("say which engines this machine can run, what is missing, and how to get it")
  .addOption(jsonFlag())
  .action(async ({ json }: { json?: boolean }) => {
    const { unfitPlatform } = await import("../system/programs.js");
    const { realReadiness } = await import("../engines/real/readiness.js");
    const { dockerReadiness } = await import("../engines/real/docker/readiness.js");
    const { servicesReadiness } = await import("../services/readiness.js");
    const [real, docker, services] = await Promise.all([
      realReadiness("redis"),
      dockerReadiness(),
      servicesReadiness(),
    ]);
    const { programs, needed, isReady, advice } = real;
    const unfit = unfitPlatform();
    const engines = {
      sim: true,
      real: !unfit && isReady,
      docker: !unfit && !("problem" in docker),
    };
    const heading = (name: "real" | "docker"): string =>
      engines[name] ? `✓ ${name.padEnd(8)}ready` : `✗ ${name.padEnd(8)}${unfit ?? "something is missing"}`;
    const lines = [
      `✓ sim     needs nothing but Node (${process.versions.node})`,
      heading("real"),
      ...needed.map(programLine),
      ...advice.map((line) => `    ${line}`),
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

function dockerLines(docker: DockerReadiness): string[] {
  if ("problem" in docker) return [`    ✗ ${docker.problem}`];
  return [
    `    ✓ Docker ${docker.version}`,
    ...docker.images.map(({ name, isPulled }) =>
      isPulled ? `    ✓ ${name}` : `    - ${name} is not here yet; the first run will pull it`,
    ),
  ];
}
