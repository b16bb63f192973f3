package dev.flywheel.store.catalog;

import java.util.HexFormat;
import java.util.Locale;

/** The store's ARNs, which are all of one made-up account. */
public final class Arns {
  public static final String ACCOUNT = "123456789012";

  private Arns() {}

  public static String prefix(String service, String region) {
    return "arn:aws:" + service + ":" + region + ":" + ACCOUNT + ":";
  }

  public static String table(String region, String name) {
    return prefix("dynamodb", region) + "table/" + name;
  }

  /** What ends the ARN of a backup, an export or an import: its time, and its resource's id. */
  public static String suffix(long createdAt, int id) {
    return String.format(Locale.ROOT, "%014d-%08x", createdAt, id);
  }

  /** The id of the resource in such an ARN, or 0. */
  public static int idIn(String arn) {
    return arn.matches(".*/\\d{14}-\\p{XDigit}{8}")
        ? HexFormat.fromHexDigits(arn, arn.length() - 8, arn.length())
        : 0;
  }
}
