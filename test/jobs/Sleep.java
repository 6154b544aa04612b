package firesteel.jobs;

import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;

/** Sleeps in one task, for the seconds in the first argument or else in SLEEP_SECONDS. */
public final class Sleep {
  private Sleep() {}

  public static void main(String[] args) {
    long seconds = Long.parseLong(args.length > 0 ? args[0] : System.getenv("SLEEP_SECONDS"));
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      String executor = spark.parallelize(List.of(seconds), 1).map(Sleep::sleep).first();
      System.out.println("Slept on executor " + executor);
    }
  }

  static String sleep(long seconds) throws InterruptedException {
    System.out.println("Sleeping for " + seconds + " seconds");
    Thread.sleep(seconds * 1000);
    return SparkEnv.get().executorId();
  }
}
