package dev.flywheel.store.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.store.catalog.Arns;
import java.util.UUID;

/** Names encryption keys as DynamoDB reports them. The store encrypts nothing. */
final class KmsKeys {
  private KmsKeys() {}

  /** The ARN for a key's id, its alias, or the ARN of either. An alias always gets the same id. */
  static String arnOf(String region, String key) {
    String arn =
        key.startsWith("arn:")
            ? key
            : Arns.prefix("kms", region) + (key.startsWith("alias/") ? key : "key/" + key);
    int alias = arn.indexOf(":alias/");
    return alias < 0
        ? arn
        : arn.substring(0, alias) + ":key/" + UUID.nameUUIDFromBytes(arn.getBytes(UTF_8));
  }
}
