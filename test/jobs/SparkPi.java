package org.apache.spark.examples;

import java.util.Collections;
import java.util.SplittableRandom;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Estimates Pi on the executors. It has the name and the argument (a number of tasks) of the
 * example in the official image, so that one manifest runs on both.
 */
public final class SparkPi {
  private static final int DARTS_PER_TASK = 100_000;

  private SparkPi() {}

  public static void main(String[] args) {
    int tasks = args.length > 0 ? Integer.parseInt(args[0]) : 2;
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("Spark Pi"))) {
      long hits =
          spark
              .parallelize(Collections.nCopies(tasks, DARTS_PER_TASK), tasks)
              .map(SparkPi::throwDarts)
              .reduce(Long::sum);
      System.out.println("Pi is roughly " + 4.0 * hits / tasks / DARTS_PER_TASK);
    }
  }

  /** Counts the random points of the unit square that lie within the unit circle. */
  private static long throwDarts(int darts) {
    SplittableRandom random = new SplittableRandom();
    long hits = 0;
    for (int i = 0; i < darts; i++) {
      if (Math.hypot(random.nextDouble(), random.nextDouble()) < 1) {
        hits++;
      }
    }
    return hits;
  }
}
