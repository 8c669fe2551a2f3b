import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.List;

/** Redisson's RLock with its watchdog. To test your own lock, put it in that one's place. */
public class Lock {
  public static void main(String[] args) throws Exception {
    var lockLab = new LockLab("redisson").declare("renews", true).declare("reentrant", true);
    lockLab.declare("deployments", List.of("standalone", "sentinel", "cluster")).warmUp(Clients::loadClasses);
    lockLab.serve(lab -> {
      var redisson = Clients.connect(lab);
      lab.onClose(() -> redisson.shutdown(0, 1000, MILLISECONDS));
      return (key, work) -> {
        var lock = redisson.getLock(key);
        if (!lock.tryLock(lab.waitMs, MILLISECONDS)) return;
        try { work.run(); } finally { lock.unlock(); }
      };
    });
  }
}
