package dev.flywheel.store.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.store.catalog.TableDefinition;
import java.util.UUID;

/** Names encryption keys as DynamoDB reports them. The store encrypts nothing. */
final class KmsKeys {
  private static final String PREFIX =
      TableDefinition.ARN_PREFIX.replace(":dynamodb:", ":kms:").replace("table/", "");

  private KmsKeys() {}

  /** The ARN for a key's id, its alias, or the ARN of either. An alias always gets the same id. */
  static String arnOf(String key) {
    String arn =
        key.startsWith("arn:") ? key : PREFIX + (key.startsWith("alias/") ? key : "key/" + key);
    int alias = arn.indexOf(":alias/");
    return alias < 0
        ? arn
        : arn.substring(0, alias) + ":key/" + UUID.nameUUIDFromBytes(arn.getBytes(UTF_8));
  }
}
