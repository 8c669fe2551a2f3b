import static java.util.concurrent.TimeUnit.MILLISECONDS;

import org.redisson.Redisson;
import org.redisson.config.Config;

/** Redisson's RLock with its watchdog. To test your own lock, put it in that one's place. */
public class Lock {
  public static void main(String[] args) throws Exception {
    var lockLab = new LockLab("redisson").declare("renews", true).declare("reentrant", true);
    lockLab.warmUp(server -> {
      var config = config("redis://" + server).setLazyInitialization(true);
      config.useSingleServer().setRetryAttempts(0);
      var redisson = Redisson.create(config);
      try {
        redisson.getLock("warm-up").tryLock();
      } finally {
        redisson.shutdown(0, 1000, MILLISECONDS);
      }
    });
    lockLab.serve(lab -> {
      var redisson = Redisson.create(config(lab.env.get("REDIS_URL")).setLockWatchdogTimeout(lab.ttlMs));
      lab.onClose(() -> redisson.shutdown(0, 1000, MILLISECONDS));
      return (key, work) -> {
        var lock = redisson.getLock(key);
        if (!lock.tryLock(lab.waitMs, MILLISECONDS)) return;
        try {
          work.run();
        } finally {
          lock.unlock();
        }
      };
    });
  }

  /** Fewer threads and connections than usual, since many clients share one machine. */
  static Config config(String url) {
    var config = new Config().setThreads(2).setNettyThreads(2);
    config.useSingleServer().setAddress(url).setConnectionMinimumIdleSize(2);
    return config;
  }
}
