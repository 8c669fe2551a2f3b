import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.List;
import org.redisson.Redisson;
import org.redisson.config.Config;

/** Redisson's RLock with its watchdog. To test your own lock, put it in that one's place. */
public class Lock {
  public static void main(String[] args) throws Exception {
    var lockLab = new LockLab("redisson").declare("renews", true).declare("reentrant", true);
    lockLab.declare("deployments", List.of("standalone", "sentinel", "cluster")).warmUp(Lock::loadClasses);
    lockLab.serve(lab -> {
      var redisson = Redisson.create(config(lab));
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

  /** It has fewer threads and connections than usual, since many clients share one machine. */
  static Config config(LockLab.Client lab) {
    var config = new Config().setLockWatchdogTimeout(lab.ttlMs).setThreads(2).setNettyThreads(2);
    var urls = lab.servers.stream().map(server -> "redis://" + server).toArray(String[]::new);
    switch (lab.deployment) {
      case "sentinel" -> config.useSentinelServers().addSentinelAddress(urls).setMasterName(lab.masterName)
          .setMasterConnectionMinimumIdleSize(2).setSlaveConnectionMinimumIdleSize(1);
      case "cluster" -> config.useClusterServers().addNodeAddress(urls)
          .setMasterConnectionMinimumIdleSize(2).setSlaveConnectionMinimumIdleSize(1);
      default -> config.useSingleServer().setAddress(urls[0]).setConnectionMinimumIdleSize(2);
    }
    return config;
  }

  static void loadClasses(LockLab.Server standIn) {
    var config = new Config().setLazyInitialization(true);
    config.useSingleServer().setAddress("redis://" + standIn).setRetryAttempts(0);
    var redisson = Redisson.create(config);
    try {
      redisson.getLock("warm-up").tryLock();
    } finally {
      redisson.shutdown(0, 1000, MILLISECONDS);
    }
  }
}
