/** The Redis that the model is held against. */
export const REDIS_VERSION = "8.8.0";
