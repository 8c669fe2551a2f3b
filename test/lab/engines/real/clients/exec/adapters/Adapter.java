import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** As threads.py, in Java. */
public class Adapter {
  public static void main(String[] args) {
    new LockLab("\u00e9\n").declare("multi", true).serve(lab -> {
      System.out.println("chatter");
      if (lab.env.containsKey("REFUSE")) throw new Exception(lab.env.get("REFUSE"));
      if (lab.env.containsKey("HANG")) Thread.sleep(Long.MAX_VALUE);
      return (key, work) -> {
        switch (key) {
          case "busy" -> {
            return;
          }
          case "wait" -> Thread.sleep(Long.MAX_VALUE);
          case "too-late" -> {
            while (!Thread.currentThread().isInterrupted()) LockSupport.park();
          }
          case "invalid" -> work.validWhile(() -> false);
          case "lost" -> work.lossSignal().run();
          default -> {}
        }
        var facts = new ArrayList<>(List.of(lab.servers.get(0).port() + " " + lab.ttlMs + " " + lab.waitMs));
        facts.addAll(List.of(lab.deployment, lab.masterName));
        facts.addAll(work.alsoKeys);
        try {
          work.token((1L << 62) + 1).sequencer(String.join(" ", facts), Thread.currentThread().getName()).run();
        } catch (LockLab.WorkFailed failed) {
          throw new Exception("saw the failure");
        }
        Thread.sleep(key.equals("slow-release") ? Long.MAX_VALUE : 1);
      };
    });
  }
}
