import { rmSync } from "node:fs";
import { aroundEach } from "vitest";
import { folderOf, testFolder } from "./evidence.js";

aroundEach(async (runTest, { task }) => {
  const folder = folderOf(process.env.FAILURES_FOLDER, task);
  await testFolder.run(folder, runTest);
  if (task.result?.state !== "fail") rmSync(folder, { recursive: true, force: true });
});
