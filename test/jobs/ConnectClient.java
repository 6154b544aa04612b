package firesteel.jobs;

import java.io.IOException;
import org.apache.spark.sql.SparkSession;

/** Asks the Connect server at the URL in the first argument for a sum. */
public final class ConnectClient {
  private ConnectClient() {}

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().connect().remote(args[0]).create()) {
      System.out.println("Sum: " + spark.sql("SELECT sum(id) FROM range(1, 101, 1, 1)").head());
      System.out.println("Text: " + spark.conf().get("spark.example.text"));
      System.out.println("Default: " + spark.conf().get("spark.example.default"));
    }
  }
}
