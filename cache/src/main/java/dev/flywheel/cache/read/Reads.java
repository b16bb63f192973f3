package dev.flywheel.cache.read;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.cache.forward.Bypass;
import dev.flywheel.cache.forward.KnownParameters;
import dev.flywheel.cache.forward.NamedTables;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.cache.stats.BypassReason;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.cache.table.Tables;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.request.BatchGetItemRequest;
import dev.flywheel.protocol.request.BatchGetItemRequest.TableReads;
import dev.flywheel.protocol.request.GetItemRequest;
import dev.flywheel.protocol.request.PageRequest;
import dev.flywheel.protocol.request.QueryRequest;
import dev.flywheel.protocol.request.ScanRequest;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.TableNames;
import dev.flywheel.protocol.table.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Validates a read in full, and decides whether the cache may answer it. */
public final class Reads {
  private final Tables tables;
  private final Bypass bypass;
  private final Reader reader;

  public Reads(Tables tables, Bypass bypass, Reader reader) {
    this.tables = tables;
    this.bypass = bypass;
    this.reader = reader;
  }

  public CompletableFuture<Reply> handle(Request request) {
    JsonNode json;
    try {
      json = KnownParameters.of(request);
    } catch (DynamoException unknown) {
      return bypass.forward(request, BypassReason.NOT_UNDERSTOOD);
    }
    if (json.path("ConsistentRead").booleanValue()) {
      return bypass.forward(request, BypassReason.CONSISTENT_READ);
    }
    if (request.operation() == Operation.SCAN
        && !tables.settings(TableNames.nameIn(json.path("TableName").asText())).cacheScans()) {
      return bypass.forward(request, BypassReason.SCAN);
    }
    return tables.resolve(NamedTables.in(request)).thenCompose(resolved -> decode(request, json));
  }

  private CompletableFuture<Reply> decode(Request request, JsonNode json) {
    try {
      return switch (request.operation()) {
        case GET_ITEM -> item(request, GetItemRequest.parse(json));
        case QUERY -> {
          QueryRequest query = QueryRequest.parse(json);
          yield page(request, query.page(), query);
        }
        case SCAN -> page(request, ScanRequest.parse(json).page(), null);
        default -> batch(request, BatchGetItemRequest.parse(json));
      };
    } catch (DynamoException invalid) {
      // The backend has the last word on what is valid, and on how to say that it is not.
      return bypass.forward(request, BypassReason.NOT_UNDERSTOOD);
    }
  }

  private CompletableFuture<Reply> item(Request request, GetItemRequest get) {
    CachedTable table = cached(get.tableName(), CacheKind.ITEM);
    if (table == null) {
      return bypass.forward(request, whyNot(get.tableName(), CacheKind.ITEM));
    }
    Lookup lookup = Lookup.OfItem.of(table, get.tableName(), get.key());
    return reader.read(
        new Read(request, get.tableName(), lookup, get.projection(), get.returnConsumedCapacity()));
  }

  private CompletableFuture<Reply> page(
      Request request, PageRequest page, @Nullable QueryRequest query) {
    CachedTable table = cached(page.tableName(), CacheKind.QUERY);
    if (table == null) {
      return bypass.forward(request, whyNot(page.tableName(), CacheKind.QUERY));
    }
    KeySchema key = table.schema().key();
    Scope within = table.scope();
    boolean global = false;
    if (page.indexName() != null) {
      TableSchema.Index index = table.schema().indexes().get(page.indexName());
      if (index == null || !index.active()) {
        return bypass.forward(request, BypassReason.UNKNOWN_TABLE);
      }
      key = index.key();
      global = index.global();
      within = global ? within.index(index.name()) : within;
    }
    Scope scope = query == null ? within.scans() : within.partition(query.partitionValues(key));
    PageScanner scanned = PageScanner.scan(request);
    if (scanned == null) {
      return bypass.forward(request, BypassReason.NOT_UNDERSTOOD);
    }
    Lookup lookup = new Lookup.OfPage(scanned.key(table), scope, !global, request);
    return reader.read(
        new Read(request, page.tableName(), lookup, null, page.returnConsumedCapacity()));
  }

  private CompletableFuture<Reply> batch(Request request, BatchGetItemRequest batch) {
    List<Batch.Part> cached = new ArrayList<>();
    List<TableReads> passed = new ArrayList<>();
    for (TableReads reads : batch.tables()) {
      // Which spelling DynamoDB echoes for an ARN is unconfirmed, and so is its answer to one key
      // spelled in two ways.
      if (TableNames.isArn(reads.tableName())
          || reads.keys().size() != reads.json().path("Keys").size()) {
        return bypass.forward(request, BypassReason.NOT_UNDERSTOOD);
      }
      CachedTable table = cached(reads.tableName(), CacheKind.ITEM);
      if (table == null || reads.consistentRead()) {
        passed.add(reads);
      } else {
        List<Lookup.OfItem> lookups =
            reads.keys().stream().map(key -> Lookup.OfItem.of(table, table.name(), key)).toList();
        cached.add(new Batch.Part(reads, lookups));
      }
    }
    if (cached.isEmpty()) {
      TableReads first = passed.get(0);
      return bypass.forward(
          request,
          first.consistentRead()
              ? BypassReason.CONSISTENT_READ
              : whyNot(first.tableName(), CacheKind.ITEM));
    }
    return reader.read(new Batch(request, cached, passed, batch.returnConsumedCapacity()));
  }

  private @Nullable CachedTable cached(String nameOrArn, CacheKind kind) {
    CachedTable table = tables.findOn(nameOrArn);
    return table == null || table.settings().ttl(kind).isZero() ? null : table;
  }

  private BypassReason whyNot(String nameOrArn, CacheKind kind) {
    String name = TableNames.nameIn(nameOrArn);
    return tables.isOff(name) || tables.settings(name).ttl(kind).isZero()
        ? BypassReason.OFF
        : BypassReason.UNKNOWN_TABLE;
  }
}
