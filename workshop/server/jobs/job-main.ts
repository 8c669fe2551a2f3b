import { availableParallelism } from "node:os";
import { messageOf } from "../../../lab/model/errors.js";
import { Lab } from "../../../lab/runner/lab.js";

// One core is left to the playground. The simulator's process starts while the job's code loads.
const lab = new Lab(Math.max(1, availableParallelism() - 1));

const jobs = {
  break: async () => (await import("./break-lock.js")).breakLock,
  grade: async () => (await import("../grading/grade.js")).grade,
};

export type Jobs = { [Name in keyof typeof jobs]: Awaited<ReturnType<(typeof jobs)[Name]>> };
export type JobReply = { result: unknown } | { error: string };

process.once("message", async ({ name, input }: { name: keyof Jobs; input: never }) => {
  const reply: JobReply = await jobs[name]()
    .then((job): Promise<unknown> => job(lab, input))
    .then(
      (result) => ({ result }),
      (error) => ({ error: messageOf(error) }),
    );
  process.send?.(reply, () => {});
});

// The only way that a job is ended, since Windows has no signal that would let it end its simulators first.
process.on("disconnect", () => process.exit(0));
if (!process.connected) process.exit(0);
