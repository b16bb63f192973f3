package examples;

import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbAsyncTable;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbEnhancedAsyncClient;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.services.dynamodb.DynamoDbAsyncClient;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;

/** Eight buyers race for one product's stock, with optimistic locking. It needs {@link Product} and the SDK's {@code dynamodb-enhanced}. */
public final class EnhancedAsync {
  public static void main(String[] args) {
    URI flywheel = URI.create(args[0]);
    try (var client = DynamoDbAsyncClient.builder().endpointOverride(flywheel).build()) {
      DynamoDbAsyncTable<Product> products =
          DynamoDbEnhancedAsyncClient.builder()
              .dynamoDbClient(client)
              .build()
              .table("async-products", TableSchema.fromBean(Product.class));
      products.createTable().join();
      client.waiter().waitUntilTableExists(table -> table.tableName("async-products")).join();

      Product lamp = new Product();
      lamp.setId("lamp");
      lamp.setStock(10);
      products.putItem(lamp).join();

      Stream.generate(() -> buyOne(products, lamp))
          .limit(8)
          .toList()
          .forEach(CompletableFuture::join);
      System.out.println("stock: " + products.getItem(lamp).join().getStock());
    }
  }

  private static CompletableFuture<Product> buyOne(
      DynamoDbAsyncTable<Product> products, Product key) {
    return products
        .getItem(key)
        .thenCompose(
            product -> {
              product.setStock(product.getStock() - 1);
              return products.updateItem(product);
            })
        .exceptionallyCompose(
            failure ->
                failure.getCause() instanceof ConditionalCheckFailedException
                    ? buyOne(products, key)
                    : CompletableFuture.failedFuture(failure));
  }

  private EnhancedAsync() {}
}
