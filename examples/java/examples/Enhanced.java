package examples;

import java.net.URI;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbEnhancedClient;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbTable;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;

/** Optimistic locking with the enhanced client. It needs {@link Product} and the SDK's {@code dynamodb-enhanced}. */
public final class Enhanced {
  public static void main(String[] args) {
    URI flywheel = URI.create(args[0]);
    try (DynamoDbClient client = DynamoDbClient.builder().endpointOverride(flywheel).build()) {
      DynamoDbTable<Product> products =
          DynamoDbEnhancedClient.builder()
              .dynamoDbClient(client)
              .build()
              .table("products", TableSchema.fromBean(Product.class));
      products.createTable();
      client.waiter().waitUntilTableExists(table -> table.tableName("products"));

      Product lamp = new Product();
      lamp.setId("lamp");
      lamp.setStock(10);
      products.putItem(lamp);

      Product mine = products.getItem(lamp);
      Product theirs = products.getItem(lamp);
      theirs.setStock(theirs.getStock() - 3);
      products.updateItem(theirs);
      while (true) {
        try {
          mine.setStock(mine.getStock() - 1);
          products.updateItem(mine);
          break;
        } catch (ConditionalCheckFailedException conflict) {
          mine = products.getItem(lamp);
          System.out.println("conflict: now at version " + mine.getVersion());
        }
      }
      System.out.println("stock: " + products.getItem(lamp).getStock());
    }
  }

  private Enhanced() {}
}
