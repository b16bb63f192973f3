package dev.flywheel.protocol.table;

/** A {@code TableName} parameter holds a name or an ARN. */
public final class TableNames {
  private static final String RESOURCE = ":table/";

  private TableNames() {}

  public static boolean isArn(String nameOrArn) {
    return nameOrArn.startsWith("arn:");
  }

  /**
   * The table's name within a table, index or stream ARN; anything else as it is. The ARN may be
   * another account's, so it stands for that name only if it equals the table's own.
   */
  public static String nameIn(String nameOrArn) {
    int resource = isArn(nameOrArn) ? nameOrArn.indexOf(RESOURCE) : -1;
    if (resource < 0) {
      return nameOrArn;
    }
    int start = resource + RESOURCE.length();
    int end = nameOrArn.indexOf('/', start);
    return nameOrArn.substring(start, end < 0 ? nameOrArn.length() : end);
  }
}
