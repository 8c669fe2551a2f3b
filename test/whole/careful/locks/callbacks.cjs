const { randomBytes } = require("node:crypto");
const Redis = require("ioredis");

const RELEASE = `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end return 0`;

module.exports = {
  name: "callbacks",
  connect({ servers, ttlMs, waitMs }) {
    const redis = new Redis(servers[0]);
    function lock(key, giveUpAt, done) {
      const owner = randomBytes(16).toString("hex");
      redis.set(key, owner, "PX", ttlMs, "NX", (error, granted) => {
        if (error) done(error);
        else if (granted) done(null, (released) => void redis.eval(RELEASE, 1, key, owner, released));
        else if (Date.now() > giveUpAt) done(new Error("busy"));
        else setTimeout(lock, 200, key, giveUpAt, done);
      });
    }
    return {
      withLock: (key, work) =>
        new Promise((resolve, reject) => {
          lock(key, Date.now() + waitMs, (error, unlock) => {
            if (error) return reject(error);
            work().then(
              () => unlock(resolve),
              (failure) => unlock(() => reject(failure)),
            );
          });
        }),
      close: () => redis.disconnect(),
    };
  },
};
