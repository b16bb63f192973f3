package dev.flywheel.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.partiql.StatementsRequest;
import dev.flywheel.protocol.request.BatchGetItemRequest;
import dev.flywheel.protocol.request.BatchWriteItemRequest;
import dev.flywheel.protocol.request.DeleteItemRequest;
import dev.flywheel.protocol.request.GetItemRequest;
import dev.flywheel.protocol.request.ItemWrite;
import dev.flywheel.protocol.request.PutItemRequest;
import dev.flywheel.protocol.request.QueryRequest;
import dev.flywheel.protocol.request.ScanRequest;
import dev.flywheel.protocol.request.TransactGetItemsRequest;
import dev.flywheel.protocol.request.TransactWriteItemsRequest;
import dev.flywheel.protocol.request.UpdateItemRequest;

/** What a request means, decoded and validated as far as it can be without a table's schema. */
public sealed interface Call {
  /** GetItem. */
  record GetItem(GetItemRequest get) implements Call {}

  /** BatchGetItem. */
  record BatchGetItem(BatchGetItemRequest batch) implements Call {}

  /** Query. */
  record Query(QueryRequest query) implements Call {}

  /** Scan. */
  record Scan(ScanRequest scan) implements Call {}

  /** TransactGetItems. */
  record TransactGetItems(TransactGetItemsRequest transaction) implements Call {}

  /** PutItem, UpdateItem or DeleteItem. */
  record WriteItem(ItemWrite write) implements Call {}

  /** BatchWriteItem. */
  record BatchWriteItem(BatchWriteItemRequest batch) implements Call {}

  /** TransactWriteItems. */
  record TransactWriteItems(TransactWriteItemsRequest transaction) implements Call {}

  /** Any of the three PartiQL operations. */
  record Statements(StatementsRequest statements) implements Call {}

  /** An operation on tables or streams, or an unknown one. Only a backend reads its parameters. */
  record Other() implements Call {}

  /**
   * A request that fails validation. The bundled store answers with the error. A proxy forwards the
   * request, since an upstream has the last word on what is valid.
   */
  record Invalid(DynamoException error) implements Call {}

  /** Decodes a request. {@link Request#call} keeps the result. */
  static Call decode(Request request) {
    try {
      return decode(request.operation(), request.json());
    } catch (DynamoException invalid) {
      return new Invalid(invalid);
    }
  }

  private static Call decode(Operation operation, JsonNode json) {
    return switch (operation) {
      case GET_ITEM -> new GetItem(GetItemRequest.parse(json));
      case BATCH_GET_ITEM -> new BatchGetItem(BatchGetItemRequest.parse(json));
      case QUERY -> new Query(QueryRequest.parse(json));
      case SCAN -> new Scan(ScanRequest.parse(json));
      case TRANSACT_GET_ITEMS -> new TransactGetItems(TransactGetItemsRequest.parse(json));
      case PUT_ITEM -> new WriteItem(PutItemRequest.parse(json));
      case UPDATE_ITEM -> new WriteItem(UpdateItemRequest.parse(json));
      case DELETE_ITEM -> new WriteItem(DeleteItemRequest.parse(json));
      case BATCH_WRITE_ITEM -> new BatchWriteItem(BatchWriteItemRequest.parse(json));
      case TRANSACT_WRITE_ITEMS -> new TransactWriteItems(TransactWriteItemsRequest.parse(json));
      case EXECUTE_STATEMENT -> new Statements(StatementsRequest.parseSingle(json));
      case BATCH_EXECUTE_STATEMENT -> new Statements(StatementsRequest.parseBatch(json));
      case EXECUTE_TRANSACTION -> new Statements(StatementsRequest.parseTransaction(json));
      default -> new Other();
    };
  }
}
