import "../../../examples/vitest/lock.test.js";
