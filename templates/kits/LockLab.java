import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Speaks the protocol of `locklab test --exec`. You need not edit this file. Java 17 or later. */
public final class LockLab {
  /** Makes one client. */
  public interface Connect {
    WithLock connect(Client lab) throws Exception;
  }

  /** Acquires, runs the work and releases. Without the lock, it returns or throws. The lab may interrupt it. */
  public interface WithLock {
    void withLock(String key, Work work) throws Exception;
  }

  public interface Action {
    void run() throws Exception;
  }

  /** It prints as host:port. */
  public record Server(String host, int port) {
    @Override
    public String toString() {
      return host + ":" + port;
    }
  }

  /** Thrown by the work when the lab wants it to fail. */
  public static final class WorkFailed extends RuntimeException {}

  /** How long open calls get to end before their client is closed under them. */
  private static final long GRACE_MS = 500;
  private static final int MAX_ERROR = 2000;
  private static final Map<String, Object> CLOSE = Map.of();
  private static final FileOutputStream OUT = new FileOutputStream(FileDescriptor.out);
  /** Guards calls and the order of their lines. It is never held while your code runs. */
  private static final Object MUTEX = new Object();
  private static final Map<Object, Work> CALLS = new HashMap<>();
  private static final Map<Object, BooleanSupplier> WATCHED = new HashMap<>();

  static {
    System.setOut(System.err); // The protocol keeps standard output to itself.
  }

  private final Map<String, Object> fields = new LinkedHashMap<>(Map.of("manyClients", true, "cancels", true));
  private final Map<Object, Client> clients = new HashMap<>();

  /** Make it before anything logs, since a logger keeps the System.out that it first saw. */
  public LockLab(String name) {
    fields.put("name", name);
  }

  /**
   * Sets one of a lock file's fields, such as "renews". One process serves many clients: set "manyClients" to false if
   * yours share state, such as a static connection.
   */
  public LockLab declare(String field, Object value) {
    fields.put(field, value);
    return this;
  }

  /**
   * Loads your library's classes, so that the first client is not late for its trial. Try to connect, with no retries,
   * to the server that you are given. It hangs up at once, and what you throw is ignored.
   */
  public LockLab warmUp(Consumer<Server> connect) throws IOException {
    try (var socket = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"))) {
      Action hangUp = () -> {
        while (true) socket.accept().close();
      };
      new Thread(() -> attempt(hangUp)).start();
      attempt(() -> connect.accept(new Server("127.0.0.1", socket.getLocalPort())));
    }
    return this;
  }

  /** Serves the lab until it hangs up. */
  public void serve(Connect connect) {
    try {
      write(Json.write(fields));
      var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line; (line = input.readLine()) != null; ) {
        if (line.equals("{\"type\":\"ping\"}")) pong();
        else obey(cast(new Json(line).read()), connect);
      }
    } catch (Throwable error) {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
    Runtime.getRuntime().halt(0); // A plain exit would wait for shutdown hooks.
  }

  private void obey(Map<String, Object> order, Connect connect) {
    if (order.get("type").equals("ping")) pong();
    synchronized (MUTEX) {
      Object client = order.get("client");
      Work call = CALLS.get(order.get("call"));
      switch ((String) order.get("type")) {
        case "connect" -> clients.put(client, new Client(order, connect));
        case "acquire" -> clients.get(client).acquire(order);
        case "release" -> call.release(order);
        case "close" -> clients.remove(client).close();
        case "cancel" -> {
          if (call != null) call.cancel();
        }
        default -> {}
      }
    }
  }

  private static void pong() {
    var line = new StringBuilder("{\"type\":\"pong\",\"clock\":").append(System.currentTimeMillis());
    Map<Object, BooleanSupplier> watched;
    synchronized (MUTEX) {
      watched = new HashMap<>(WATCHED);
    }
    var invalid = new ArrayList<>();
    for (var call : watched.entrySet()) if (!call.getValue().getAsBoolean()) invalid.add(call.getKey());
    write(line.append(",\"invalid\":").append(invalid).append('}').toString());
  }

  private static void write(String line) {
    synchronized (MUTEX) {
      try {
        OUT.write(line.concat("\n").getBytes(UTF_8));
      } catch (IOException hungUp) {
        Runtime.getRuntime().halt(0);
      }
    }
  }

  private static void say(Object... namesAndValues) {
    var line = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2)
      if (namesAndValues[i + 1] != null) line.put(namesAndValues[i], namesAndValues[i + 1]);
    write(Json.write(line));
  }

  /** Runs your code, and returns what it threw. */
  private static String attempt(Action action) {
    try {
      action.run();
      return null;
    } catch (WorkFailed asOrdered) {
      return null;
    } catch (Throwable error) {
      var text = new StringJoiner(", caused by ");
      for (var cause = error; cause != null && text.length() < MAX_ERROR; cause = cause.getCause()) {
        String kind = cause.getClass().getSimpleName();
        text.add(cause.getMessage() == null ? kind : String.join(": ", kind, cause.getMessage()));
      }
      return text.toString().substring(0, Math.min(text.length(), MAX_ERROR));
    }
  }

  @SuppressWarnings("unchecked")
  private static <T> T cast(Object value) {
    return (T) value;
  }

  /** What connect gets. */
  public static final class Client {
    /** Each node, Sentinel or member of a cluster. */
    public final List<Server> servers = new ArrayList<>();
    public final Map<String, String> env;
    public final long ttlMs;
    public final long waitMs;
    /** standalone, sentinel or cluster. */
    public final String deployment;
    public final String masterName;

    private final Object number;
    private final List<Action> closers = new ArrayList<>();
    /** Each "thread" of the protocol is a worker with an inbox. A nested call runs inside its outer call's work. */
    private final Map<Object, BlockingQueue<Object>> inboxes = new HashMap<>();
    private final List<Thread> workers = new ArrayList<>();
    private final Semaphore toldToClose = new Semaphore(0);
    private volatile WithLock lock;
    private boolean closing;

    private Client(Map<String, Object> order, Connect connect) {
      for (var server : LockLab.<List<Map<String, Object>>>cast(order.get("servers")))
        servers.add(new Server((String) server.get("host"), ((Number) server.get("port")).intValue()));
      env = cast(order.get("env"));
      ttlMs = ((Number) order.get("ttlMs")).longValue();
      waitMs = ((Number) order.get("waitMs")).longValue();
      deployment = (String) order.getOrDefault("deployment", "standalone");
      masterName = (String) order.get("masterName");
      number = order.get("client");
      new Thread(() -> live(connect)).start();
    }

    /** Says how to close what you opened. The last that you give runs first. */
    public void onClose(Action action) {
      closers.add(0, action);
    }

    private void live(Connect connect) {
      say("type", "connected", "client", number, "error", attempt(() -> lock = connect.connect(this)));
      toldToClose.acquireUninterruptibly();
      String error = attempt(this::end);
      if (error == null) say("type", "closed", "client", number);
      else System.err.println(error); // Something may be left, so the lab must not use this process again.
    }

    private void end() throws Exception {
      long deadline = System.nanoTime() / 1_000_000 + GRACE_MS;
      for (Thread worker : workers) worker.join(Math.max(1, deadline - System.nanoTime() / 1_000_000));
      for (Thread worker : workers) worker.interrupt();
      for (Action closer : closers) closer.run();
      for (Thread worker : workers) worker.join();
    }

    private void acquire(Map<String, Object> order) {
      var inbox = inboxes.get(order.get("thread"));
      if (inbox == null) {
        var fresh = new LinkedBlockingQueue<>();
        inboxes.put(order.get("thread"), inbox = fresh);
        var worker = new Thread(() -> serve(fresh, null));
        workers.add(worker);
        worker.start();
      }
      var call = new Work(this, inbox, order);
      CALLS.put(call.number, call);
      inbox.add(call);
    }

    private void close() {
      closing = true;
      for (Work call : CALLS.values()) {
        if (call.client != this) continue;
        WATCHED.remove(call.number);
        if (call.stage == Stage.ACQUIRING) call.cancel();
      }
      for (var inbox : inboxes.values()) inbox.add(CLOSE);
      toldToClose.release();
    }

    /** Runs calls until another order comes, and returns that. */
    private Map<String, Object> serve(BlockingQueue<Object> inbox, Work holder) {
      while (true) {
        try {
          Object order = inbox.take();
          if (order instanceof Work call) call.perform();
          else return cast(order);
        } catch (InterruptedException byLibrary) { // Some tell of a loss by interrupting the holder.
          if (holder != null && holder.signs) holder.lose();
        }
      }
    }
  }

  private enum Stage { ACQUIRING, HOLDING, RELEASING, DONE }

  /** What to run while you hold the lock. The more you tell it first, the more the lab can check. */
  public static final class Work implements Runnable {
    /** The other keys to lock, if you declare "multi". */
    public final List<String> alsoKeys;

    private final Client client;
    private final BlockingQueue<Object> inbox;
    private final Object number;
    private final String key;
    private Stage stage = Stage.ACQUIRING;
    private Thread caller;
    private Object token;
    private Map<String, String> sequencer;
    private BooleanSupplier isValid;
    private volatile boolean signs;
    private boolean lost;
    private boolean started;
    private boolean cancelled;

    private Work(Client client, BlockingQueue<Object> inbox, Map<String, Object> order) {
      this.client = client;
      this.inbox = inbox;
      number = order.get("call");
      key = (String) order.get("key");
      alsoKeys = cast(order.get("alsoKeys"));
    }

    /** The fencing token. */
    public Work token(long token) {
      this.token = token;
      return this;
    }

    /** A key, and the value that the service has under it for just as long as the lock is held. */
    public Work sequencer(String key, String value) {
      sequencer = Map.of("key", key, "value", value);
      return this;
    }

    /** It must answer at once, on any thread, without asking a server. */
    public Work validWhile(BooleanSupplier isValid) {
      this.isValid = isValid;
      signs = true;
      return this;
    }

    /**
     * Call this before `run`. Run what it returns, on any thread, when the library tells of a loss. If it tells by
     * interrupting the holder, you need not run it.
     */
    public Runnable lossSignal() {
      signs = true;
      return this::lose;
    }

    /** Returns when the lab's work has ended. */
    @Override
    public void run() {
      synchronized (MUTEX) {
        if (stage != Stage.ACQUIRING) throw new IllegalStateException("The work can run only once, during its call.");
        enter(Stage.HOLDING);
        tell("acquired", "token", token, "sequencer", sequencer, "signs", signs);
        if (lost) lose();
        if (isValid != null && !client.closing) WATCHED.put(number, isValid);
      }
      var order = client.serve(inbox, this);
      start();
      if (order == CLOSE) inbox.add(order); // For the work around this one.
      else if (order.get("threw").equals(true)) throw new WorkFailed();
    }

    private void perform() {
      caller = Thread.currentThread();
      start();
      String error = attempt(() -> client.lock.withLock(key, this));
      synchronized (MUTEX) {
        enter(Stage.DONE);
        CALLS.remove(number);
        WATCHED.remove(number);
        tell("done", "error", error);
      }
    }

    /** A cancel that came while the order was still in the inbox takes effect now. */
    private void start() {
      synchronized (MUTEX) {
        started = true;
        if (cancelled) caller.interrupt();
      }
    }

    /** An interrupt does not carry over to what the thread does next. */
    private void enter(Stage next) {
      stage = next;
      started = cancelled = false;
      Thread.interrupted();
    }

    private void release(Map<String, Object> order) {
      stage = Stage.RELEASING;
      WATCHED.remove(number);
      inbox.add(order);
    }

    private void cancel() {
      if (stage == Stage.HOLDING) return;
      cancelled = true;
      if (started) caller.interrupt();
    }

    private void lose() {
      synchronized (MUTEX) {
        lost = true;
        if (stage == Stage.HOLDING) tell("lost");
      }
    }

    private void tell(String type, Object... more) {
      var line = new ArrayList<>(List.of("type", type, "call", number));
      Collections.addAll(line, more);
      if (!client.closing) say(line.toArray());
    }
  }

  /** The standard library has no JSON. This reads only the lab's lines, which are well formed. */
  private static final class Json {
    private final String text;
    private int at;

    Json(String text) {
      this.text = text;
    }

    static String write(Object value) {
      if (value == null || value instanceof Number || value instanceof Boolean) return String.valueOf(value);
      if (value instanceof Map<?, ?> map) {
        var object = new StringJoiner(",", "{", "}");
        for (var entry : map.entrySet()) object.add(String.join(":", write(entry.getKey()), write(entry.getValue())));
        return object.toString();
      }
      if (value instanceof Collection<?> items) {
        var array = new StringJoiner(",", "[", "]");
        for (Object item : items) array.add(write(item));
        return array.toString();
      }
      var string = new StringBuilder("\"");
      for (char c : value.toString().toCharArray()) {
        if (c >= ' ' && c <= '~' && c != '"' && c != '\\') string.append(c);
        else string.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
      }
      return string.append('"').toString();
    }

    Object read() {
      if (skip('{')) {
        var object = new HashMap<Object, Object>();
        while (!skip('}')) object.put(read(), read());
        return object;
      }
      if (skip('[')) {
        var array = new ArrayList<>();
        while (!skip(']')) array.add(read());
        return array;
      }
      if (skip('"')) return restOfString();
      int start = at;
      while (",]} \t".indexOf(text.charAt(at)) < 0) at++;
      String word = text.substring(start, at);
      if (word.equals("null")) return null;
      if (word.equals("true") || word.equals("false")) return Boolean.valueOf(word);
      double number = Double.parseDouble(word);
      if (number == (long) number) return (long) number;
      return number;
    }

    private boolean skip(char wanted) {
      while (",: \t".indexOf(text.charAt(at)) >= 0) at++;
      boolean found = text.charAt(at) == wanted;
      if (found) at++;
      return found;
    }

    private String restOfString() {
      var string = new StringBuilder();
      for (char c; (c = text.charAt(at++)) != '"'; ) {
        if (c != '\\') string.append(c);
        else if ((c = text.charAt(at++)) == 'u') string.append((char) Integer.parseInt(text, at, at += 4, 16));
        else string.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(c)));
      }
      return string.toString();
    }
  }
}
