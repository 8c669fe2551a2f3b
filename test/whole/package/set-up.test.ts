import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { REDIS_VERSION } from "../../../lab/services/redis/model/version.js";
import { mockMachine, redisOf, writing } from "./mock-machine.js";

const SET_UP = "install-real-engine.sh";
const MODELLED = REDIS_VERSION.replace(/\.\d+$/, "");

const TOXIPROXY = { "toxiproxy-server": "echo 2.11.0" };
const CONDA = { micromamba: `shift 4; ${writing("$1/bin/redis-server", redisOf("8.8.0"))}` };
const BREW = { brew: `${writing("$HOME/keg/bin/redis-server", redisOf("8.10.1"))}; echo "$HOME/keg"` };

/** Its `satisfy` notes what a package's own script would run in order to start or enable a service. */
const aptWith = (redis: string) => ({
  "apt-get": `case "$1" in
    download) : >one.deb ;;
    satisfy) for word; do case "$word" in DPkg::Path=*) folders=\${word#*=} ;; esac; done
      for name in deb-systemd-helper deb-systemd-invoke invoke-rc.d update-rc.d systemctl; do
        readlink "$(PATH=$folders; command -v $name)"
      done >"$HOME/service-commands" ;;
  esac`,
  "dpkg-deb": `if [ "$1" = --field ]; then echo "adduser, libssl3 (>= 3), init-system-helpers"; exit; fi
    ${writing("$3/usr/bin/redis-server", redisOf(redis))}; ${writing("$3/usr/bin/etcd", "echo 3.5.16")}`,
});

const redisIn = async ({ doctor }: ReturnType<typeof mockMachine>, env = {}) =>
  JSON.parse((await doctor(["--json"], env)).stdout).programs[0];

describe("the set-up script's Redis", () => {
  it("is the one that the simulator models, as is Docker's", () => {
    expect(readFileSync(`scripts/${SET_UP}`, "utf8")).toContain(`\nREDIS_VERSION=${MODELLED}\n`);
    expect(readFileSync("Dockerfile", "utf8")).toContain(`=redis:${MODELLED}.`);
  });

  it.each([
    ["conda-forge", CONDA, "8.8.0"],
    ["Homebrew", BREW, "8.10.1"],
    ["Homebrew, if conda fails", { micromamba: "exit 1", ...BREW }, "8.10.1"],
  ])("comes from %s, and is used in place of an older one on PATH", async (_, manager, version) => {
    const machine = mockMachine({ ...TOXIPROXY, ...aptWith("7.0.15"), ...manager, "redis-server": redisOf("7.4.1") });
    expect(await machine.script(SET_UP)).toMatchObject({ exitCode: 0, stderr: "" });
    expect(await redisIn(machine)).toMatchObject({ version });
    expect(machine.calls("apt-get")).toEqual([]);
  });

  it("is installed once, and gives way to a newer one on PATH and to LOCKLAB_REDIS_SERVER", async () => {
    const machine = mockMachine({ ...TOXIPROXY, ...CONDA });
    await machine.script(SET_UP);
    await machine.script(SET_UP);
    expect(machine.calls("micromamba")).toEqual([expect.stringMatching(/-c conda-forge redis-server=8\.8$/)]);
    const path = machine.add("old/redis-server", redisOf("7.0.15"));
    expect(await redisIn(machine, { LOCKLAB_REDIS_SERVER: path })).toMatchObject({ path, version: "7.0.15" });
    machine.add("bin/redis-server", redisOf("8.10.0"));
    expect(await redisIn(machine)).toMatchObject({ version: "8.10.0" });
  });

  it.each(["8.8.0", "8.10.0", "10.0.0"])("is not installed beside %s", async (version) => {
    const machine = mockMachine({ ...TOXIPROXY, ...CONDA, "redis-server": redisOf(version) });
    expect(await machine.script(SET_UP)).toMatchObject({ exitCode: 0, stderr: "" });
    expect(machine.calls("micromamba")).toEqual([]);
  });

  it("is apt's where there is no other, and the script and doctor say what that means", async () => {
    const machine = mockMachine({ ...TOXIPROXY, ...aptWith("7.0.15") });
    const stderr = expect.stringMatching(/is Redis 7\.0\.15.*WAIT.*DELEX.*install micromamba/);
    expect(await machine.script(SET_UP)).toMatchObject({ exitCode: 0, stderr });
    expect((await machine.doctor()).stdout).toMatch(/✓ real .*✓ redis-server 7\.0\.15.*simulator models Redis 8\.8/s);
  });

  it("fails if apt's is too old to use", async () => {
    const machine = mockMachine({ ...TOXIPROXY, ...aptWith("6.0.16") });
    const stderr = expect.stringMatching(/is Redis 6\.0\.16.*needs 7 or later.*install micromamba/);
    expect(await machine.script(SET_UP)).toMatchObject({ exitCode: 2, stderr });
    expect(await machine.doctor()).toMatchObject({
      exitCode: 2,
      stdout: expect.stringContaining("not Redis 7 or later"),
    });
  });
});

describe("what comes from apt", () => {
  it("is, of a server, only its files and the libraries that it loads", async () => {
    const machine = mockMachine({ ...TOXIPROXY, ...aptWith("7.0.15") });
    expect(await machine.script(SET_UP, ["redis", "etcd"])).toMatchObject({ exitCode: 0 });
    const libraries = expect.stringMatching(/^apt-get satisfy .*--no-remove .*:\/bin libssl3 \(>= 3\)$/);
    expect(machine.calls("apt-get")).toEqual([
      "apt-get update -qq",
      expect.stringMatching(/^apt-get download .* redis-server redis-tools$/),
      libraries,
      expect.stringMatching(/^apt-get download .* etcd-server$/),
      libraries,
    ]);
  });

  it("cannot start or enable a service, by a means that does not outlast the run", async () => {
    const machine = mockMachine(aptWith("7.0.15"));
    expect(await machine.script("install-browsers.sh")).toMatchObject({ exitCode: 0 });
    expect(readFileSync(join(machine.home, "service-commands"), "utf8")).toBe("/bin/true\n".repeat(5));
    const [, folder = "/"] = /DPkg::Path=([^:]+)/.exec(machine.calls("apt-get").join()) ?? [];
    expect(existsSync(folder)).toBe(false);
  });
});

describe("with a Go that is too old for Toxiproxy", () => {
  const programs = {
    "redis-server": redisOf("8.8.0"),
    go: '[ "$GOTOOLCHAIN" = local ] || echo "downloading a toolchain" >&2; [ "$1" = version ] && echo go1.19',
  };

  it("the script takes the makers' release, and no toolchain", async () => {
    const machine = mockMachine({ ...programs, curl: writing("$3", "echo 2.11.0") });
    const stderr = "Toxiproxy did not build with go1.19. Taking its makers' release.";
    expect(await machine.script(SET_UP)).toMatchObject({ exitCode: 0, stderr });
    expect((await machine.doctor()).stdout).toContain("✓ toxiproxy-server 2.11.0");
  });

  it("and no way to that release, it names the ways out", async () => {
    const stderr = expect.stringContaining("Put toxiproxy-server on PATH, or install Go 1.22");
    expect(await mockMachine({ ...programs, curl: "exit 6" }).script(SET_UP)).toMatchObject({ exitCode: 2, stderr });
  });
});

describe("with macOS's stub of java on PATH", () => {
  const stub = { java: 'echo "Unable to locate a Java Runtime." >&2; exit 1' };

  it.each(["1.8.0", "21"])("the lab takes Java %s from JAVA_HOME", async (version) => {
    const machine = mockMachine(stub);
    const path = machine.add("jdk/bin/java", `[ "$1" = -version ] && echo 'openjdk version "${version}"' >&2`);
    const { stdout } = await machine.doctor([], { JAVA_HOME: join(machine.home, "jdk") });
    expect(stdout).toContain(`✓ java ${version} at ${path}`);
  });

  it("the stub alone is no Java", async () => {
    const { stdout } = await mockMachine(stub).doctor([], { LOCKLAB_JAVA: "java" });
    expect(stdout).toMatch(/✗ java is missing\. \S+ does not run/);
  });
});

it("the lock file names no registry, so that npm takes the user's mirror", () => {
  expect(readFileSync("package-lock.json", "utf8")).not.toContain('"resolved"');
  expect(readFileSync("package.json", "utf8")).not.toMatch(/registry|https?:/);
});
