import config from "../../../vitest.config.js";

const include = ["test/whole/failures/failing.fixture.ts"];

export default {
  test: {
    ...config.test,
    projects: [{ extends: true, test: { name: "real", include, env: { TESTED_ENGINE: "real" } } }],
  },
};
