package dev.flywheel.store.transfer;

import static dev.flywheel.protocol.Operation.DESCRIBE_IMPORT;
import static dev.flywheel.protocol.Operation.IMPORT_TABLE;
import static dev.flywheel.store.TestStore.key;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.store.StoreTestBase;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

abstract class TransferTestBase extends StoreTestBase {
  private final AtomicInteger tables = new AtomicInteger();

  Path bucket() {
    return folder.resolve("buckets/files");
  }

  /** A request for a new table like {@link #INDEXED}'s. */
  String importing(String prefix, String more) {
    return "{S3BucketSource:{S3Bucket:'files', S3KeyPrefix:'%s'}, %s, TableCreationParameters:{TableName:'imported%d', BillingMode:'PAY_PER_REQUEST', KeySchema:%s, %s}}"
        .formatted(prefix, more, tables.incrementAndGet(), key("p", "s"), INDEXED);
  }

  /** The description of an import that has ended. */
  JsonNode imported(String prefix, String more) {
    return db.settled(
            DESCRIBE_IMPORT,
            "{ImportArn:"
                + db.ok(IMPORT_TABLE, importing(prefix, more)).findValue("ImportArn")
                + "}")
        .path("ImportTableDescription");
  }

  Set<JsonNode> itemsOf(JsonNode imported) {
    return db.items(imported.at("/TableCreationParameters/TableName").asText());
  }
}
