import com.google.gson.Gson;
import java.util.*;
import java.util.concurrent.*;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson's RLock with its watchdog, on a single server. */
public class Lock {
  record Order(String type, int call, int thread, String key, Map<String, String> env, long ttlMs, long waitMs) {}

  static final Gson JSON = new Gson();

  static void say(Map<String, ?> line) {
    System.out.println(JSON.toJson(line));
  }

  static RedissonClient create(String url, long ttlMs, boolean lazy) {
    Config config = new Config().setLockWatchdogTimeout(ttlMs).setLazyInitialization(lazy);
    config.setThreads(2).setNettyThreads(2); // Fewer than usual, since many clients share one machine.
    config.useSingleServer().setAddress(url).setConnectionMinimumIdleSize(2);
    return Redisson.create(config);
  }

  static void serve(RedissonClient client, Order order, long waitMs) {
    try {
      var lock = client.getLock(order.key);
      if (order.type.equals("release")) lock.unlock();
      boolean acquired = order.type.equals("acquire") && lock.tryLock(waitMs, TimeUnit.MILLISECONDS);
      say(Map.of("type", acquired ? "acquired" : "done", "call", order.call));
    } catch (Exception error) {
      say(Map.of("type", "done", "call", order.call, "error", error.toString()));
    }
  }

  public static void main(String[] args) {
    // A lazy client dials nothing. It loads the classes before any trial has begun.
    create("redis://127.0.0.1:1", 1000, true).shutdown();
    say(Map.of("name", "redisson", "renews", true, "reentrant", true));
    var threads = new HashMap<Integer, Executor>();
    RedissonClient client = null;
    long waitMs = 0;
    for (var input = new Scanner(System.in); input.hasNextLine(); ) {
      Order order = JSON.fromJson(input.nextLine(), Order.class);
      switch (order.type) {
        case "ping" -> say(Map.of("type", "pong", "clock", System.currentTimeMillis()));
        case "connect" -> {
          try {
            client = create(order.env.get("REDIS_URL"), order.ttlMs, false);
            waitMs = order.waitMs;
            say(Map.of("type", "connected"));
          } catch (Exception error) {
            say(Map.of("type", "connected", "error", error.toString()));
          }
        }
        case "close" -> {
          client.shutdown();
          say(Map.of("type", "closed"));
        }
        default -> {
          var own = client;
          long wait = waitMs;
          Executor thread = threads.computeIfAbsent(order.thread, id -> Executors.newSingleThreadExecutor());
          thread.execute(() -> serve(own, order, wait));
        }
      }
    }
    System.exit(0);
  }
}
