package firesteel.jobs;

import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;

/** Fails in a task: always, or only under an application ID that starts with an argument. */
public final class Fail {
  private Fail() {}

  public static void main(String[] args) {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      boolean fail = args.length == 0 || List.of(args).stream().anyMatch(spark.sc().applicationId()::startsWith);
      String executor = spark.parallelize(List.of(fail), 1).map(Fail::run).first();
      System.out.println("Passed on executor " + executor);
    }
  }

  private static String run(boolean fail) {
    String executor = SparkEnv.get().executorId();
    if (fail) {
      throw new IllegalStateException("Failed on executor " + executor);
    }
    return executor;
  }
}
