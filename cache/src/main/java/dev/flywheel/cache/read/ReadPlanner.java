package dev.flywheel.cache.read;

import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.schema.CachedSource;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.schema.Tables;
import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.cache.stats.BypassReason;
import dev.flywheel.cache.stats.Shape;
import dev.flywheel.protocol.Call;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.KeyCondition.Selection;
import dev.flywheel.protocol.request.BatchGetItemRequest;
import dev.flywheel.protocol.request.BatchGetItemRequest.TableReads;
import dev.flywheel.protocol.request.PageRequest;
import dev.flywheel.protocol.table.TableNames;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides whether the cache may answer a read, and as which kind of {@link Read}. */
final class ReadPlanner {
  /** One of the two is null. */
  record Plan(@Nullable Read read, @Nullable BypassReason bypass) {
    static Plan of(Read read) {
      return new Plan(read, null);
    }

    static Plan uncached(BypassReason reason) {
      return new Plan(null, reason);
    }
  }

  private final ReadServices cache;
  private final Tables tables;

  ReadPlanner(ReadServices cache) {
    this.cache = cache;
    this.tables = cache.tables();
  }

  /**
   * Why the read goes to the backend whatever its table's schema, or null if that depends on it.
   */
  @Nullable BypassReason withoutSchema(Request request) {
    if (!request.footprint().understood()) {
      return BypassReason.NOT_UNDERSTOOD;
    }
    if (request.call() instanceof Call.GetItem item) {
      return item.get().consistentRead()
          ? BypassReason.CONSISTENT_READ
          : unlessOn(item.get().tableName(), null);
    }
    if (request.call() instanceof Call.BatchGetItem items) {
      boolean allConsistent = items.batch().tables().stream().allMatch(TableReads::consistentRead);
      return allConsistent ? BypassReason.CONSISTENT_READ : null;
    }
    PageRequest page = pageOf(request.call());
    if (page.consistentRead()) {
      return BypassReason.CONSISTENT_READ;
    }
    boolean uncachedScan =
        request.call() instanceof Call.Scan
            && !tables.settings(page.tableName()).forPages(page.indexName()).cacheScans();
    return uncachedScan ? BypassReason.SCAN : unlessOn(page.tableName(), page);
  }

  /**
   * Plans a read for which {@link #withoutSchema} gave null, once its tables have been resolved.
   */
  Plan plan(Request request) {
    try {
      if (request.call() instanceof Call.GetItem item) {
        CachedTable table = tables.findOn(item.get().tableName());
        return table == null
            ? unknown(item.get().tableName())
            : Plan.of(new ItemRead(cache, request, table, item.get()));
      }
      return request.call() instanceof Call.BatchGetItem items
          ? batch(request, items.batch())
          : page(request, pageOf(request.call()));
    } catch (DynamoException invalid) {
      // The backend has the last word on what is valid, and on how to say that it is not.
      return Plan.uncached(BypassReason.NOT_UNDERSTOOD);
    }
  }

  private Plan page(Request request, PageRequest page) {
    CachedTable table = tables.findOn(page.tableName());
    CachedSource source = table == null ? null : table.source(page.indexName());
    if (table == null || source == null) {
      return unknown(page.tableName());
    }
    if (!(request.call() instanceof Call.Query call)) {
      return Plan.of(
          new ExactPageRead(
              cache,
              request,
              table,
              source,
              page,
              new Shape(page.indexName(), Shape.Kind.SCAN),
              null));
    }
    Selection selection = source.source().check(call.query());
    if (source.source().needsFetch(page) || source.deniesWholeRows(cache.now())) {
      Scope partition = source.scope().partition(selection.partition());
      return Plan.of(
          new ExactPageRead(
              cache,
              request,
              table,
              source,
              page,
              Shape.ofQuery(page.indexName(), selection),
              partition));
    }
    return Plan.of(new RangeRead(cache, request, table, source, call.query(), selection));
  }

  private Plan batch(Request request, BatchGetItemRequest batch) {
    Map<String, CachedTable> cached = new LinkedHashMap<>();
    String uncachedTable = "";
    for (TableReads reads : batch.tables()) {
      String name = reads.tableName();
      // Which spelling DynamoDB echoes for an ARN is unconfirmed, and so is its answer to one key
      // spelled in two ways.
      if (TableNames.isArn(name) || reads.keys().size() != reads.json().path("Keys").size()) {
        return Plan.uncached(BypassReason.NOT_UNDERSTOOD);
      }
      CachedTable table =
          reads.consistentRead() || unlessOn(name, null) != null ? null : tables.findOn(name);
      if (table != null) {
        cached.put(name, table);
      } else if (!reads.consistentRead()) {
        uncachedTable = name;
      }
    }
    if (cached.isEmpty()) {
      return unlessOn(uncachedTable, null) == null
          ? unknown(uncachedTable)
          : Plan.uncached(BypassReason.OFF);
    }
    return Plan.of(new BatchRead(cache, request, batch, cached));
  }

  /** Goes by the lifetime of pages if one is given, and otherwise by that of items. */
  private @Nullable BypassReason unlessOn(String tableName, @Nullable PageRequest page) {
    TableSettings settings = tables.settings(tableName);
    Duration ttl =
        page == null ? settings.itemTtl() : settings.forPages(page.indexName()).queryTtl();
    return ttl.isZero() ? BypassReason.OFF : null;
  }

  private Plan unknown(String tableName) {
    return Plan.uncached(tables.isOff(tableName) ? BypassReason.OFF : BypassReason.UNKNOWN_TABLE);
  }

  private static PageRequest pageOf(Call call) {
    return call instanceof Call.Query page ? page.query().page() : ((Call.Scan) call).scan().page();
  }
}
