import static java.util.concurrent.TimeUnit.MILLISECONDS;

import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson's settings. Use the ones that you ship. */
class Clients {
  /** It has fewer threads and connections than usual, since many clients share one machine. */
  static RedissonClient connect(LockLab.Client lab) {
    var config = new Config().setLockWatchdogTimeout(lab.ttlMs).setThreads(2).setNettyThreads(2);
    var urls = lab.servers.stream().map(server -> "redis://" + server).toArray(String[]::new);
    switch (lab.deployment) {
      case "sentinel" -> config.useSentinelServers().addSentinelAddress(urls).setMasterName(lab.masterName)
          .setMasterConnectionMinimumIdleSize(2).setSlaveConnectionMinimumIdleSize(1);
      case "cluster" -> config.useClusterServers().addNodeAddress(urls)
          .setMasterConnectionMinimumIdleSize(2).setSlaveConnectionMinimumIdleSize(1);
      default -> config.useSingleServer().setAddress(urls[0]).setConnectionMinimumIdleSize(2);
    }
    return Redisson.create(config);
  }

  /** The stand-in only hangs up, so the client must not wait long for it. */
  static void loadClasses(LockLab.Server standIn) {
    var config = new Config().setLazyInitialization(true);
    config.useSingleServer().setAddress("redis://" + standIn).setRetryAttempts(0).setTimeout(20);
    var redisson = Redisson.create(config);
    try {
      redisson.getLock("warm-up").tryLock();
    } finally {
      redisson.shutdown(0, 1000, MILLISECONDS);
    }
  }
}
