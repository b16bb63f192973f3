package dev.flywheel.tools.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.tools.check.History.Span;
import dev.flywheel.tools.check.PageRead.Coverage;
import dev.flywheel.tools.check.PageRead.Cursor;
import dev.flywheel.tools.client.Requests;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes one client's reads, each through any endpoint, and has them judged. */
record Reader(Run run, Connections connections, RandomGenerator random) {
  private static final int BATCH_SIZE = 4;

  /** One read in so many asks for a fill, so that fills go on meeting writes in a warm cache. */
  private static final int READS_PER_FILL = 25;

  /** Reads where a write put its item. Gives the rows that a Query or Scan listed. */
  List<Write> readAround(Write write, ReadKind kind) {
    return switch (kind) {
      case GET, PROJECTED_GET -> get(write.item(), kind);
      case BATCH_GET -> getBatch(write.item());
      case QUERY -> walk(write, View.TABLE);
      case LOCAL_INDEX_QUERY -> walk(write, View.LOCAL);
      case GLOBAL_INDEX_QUERY -> walk(write, View.GLOBAL);
      case UNSORTED_INDEX_QUERY -> walk(write, View.UNSORTED);
      case SCAN -> walk(write, View.SCAN);
    };
  }

  private List<Write> get(int item, ReadKind kind) {
    boolean neverWritten = random.nextInt(20) == 0;
    ObjectNode body = run.requests.onKey(neverWritten ? Layout.keyAfter(item) : Layout.key(item));
    if (kind == ReadKind.PROJECTED_GET) {
      body.put("ProjectionExpression", Requests.VERSION);
    }
    List<Integer> asked = neverWritten ? List.of() : List.of(item);
    send(
        kind,
        body,
        (reply, judge) ->
            judgeItems(
                kind, reply.has("Item") ? List.of(reply.get("Item")) : List.of(), asked, judge));
    return List.of();
  }

  private List<Write> getBatch(int first) {
    int stride = random.nextBoolean() ? 1 : Layout.PARTITION_ITEMS + 1;
    List<Integer> batch =
        IntStream.range(0, BATCH_SIZE).mapToObj(i -> (first + i * stride) % Layout.ITEMS).toList();
    String table = run.requests.table();
    send(
        ReadKind.BATCH_GET,
        run.requests.batchGet(batch.stream().map(Layout::key).toList()),
        (reply, judge) -> {
          List<Integer> processed = new ArrayList<>(batch);
          for (JsonNode key : reply.path("UnprocessedKeys").path(table).path("Keys")) {
            processed.remove(Integer.valueOf(Layout.itemOfKey(key)));
          }
          return judgeItems(
              ReadKind.BATCH_GET, reply.path("Responses").path(table), processed, judge);
        });
    return List.of();
  }

  private static Judge judgeItems(
      ReadKind kind, Iterable<JsonNode> rows, List<Integer> asked, Judge judge) {
    for (JsonNode row : rows) {
      judge.returned(
          row,
          write -> asked.contains(write.item()) && write.state().exists(),
          write ->
              kind == ReadKind.PROJECTED_GET
                  ? write.attributes().retain(Requests.VERSION)
                  : write.toItem());
    }
    for (int item : asked) {
      if (!judge.wasReturned(item)) {
        judge.leftOut(item, View.TABLE, write -> write.state().exists(), Violation.MISSING_ROW);
      }
    }
    return judge;
  }

  /** Reads one page, or all. Each page is a read of its own, and one of the run's operations. */
  private List<Write> walk(Write subject, View view) {
    PageRead read = new PageReads(run, random).around(subject, view);
    List<Write> rows = new ArrayList<>();
    long began = System.nanoTime();
    Cursor next = read.start;
    Set<Integer> edges = new HashSet<>();
    int pages = 0;
    do {
      Cursor start = next;
      Page page =
          send(
              view.kind,
              read.request(start),
              (reply, judge) -> Page.judged(read, start, reply, judge));
      if (page == null) {
        return rows;
      }
      rows.addAll(page.rows);
      next = page.end();
      if (next != null) {
        edges.add(next.position());
      }
    } while (++pages <= Layout.ITEMS && next != null && read.walks && run.claim());
    if (pages > 1 && next == null && !read.countOnly) {
      judgeWalk(read, rows, edges, run.spanOfWalk(view.kind, began));
    }
    return rows;
  }

  /**
   * No single page can show that rows with equal index keys were each seen once.
   *
   * @param edges the positions at which one page ended and the next began
   */
  private void judgeWalk(PageRead read, List<Write> rows, Set<Integer> edges, Span span) {
    Judge judge = new Judge(run, span);
    Set<Cursor> seen = new HashSet<>();
    Set<Integer> items = new HashSet<>();
    for (Write row : rows) {
      items.add(row.item());
      if (!seen.add(read.cursorAt(row))) {
        judge.found(Violation.REPEATED_ROW, "item " + row.item());
      }
    }
    Predicate<Write> due =
        write -> read.covers(write, read.start, null) == Coverage.YES && read.passesFilter(write);
    for (int item : read.view.itemsOf(read.partition)) {
      if (!items.contains(item)) {
        // A new row of a global index that is tied with an edge shows only when the index shows it.
        Predicate<Write> atEdge = write -> edges.contains(read.view.positionOf(write));
        Predicate<Write> dueHere = judge.isNew(item, read.view) ? due.and(atEdge.negate()) : due;
        judge.leftOut(item, read.view, dueHere, Violation.SKIPPED_ROW);
      }
    }
    if (!judge.findings.isEmpty() && run.remembers(span)) {
      run.tally.violation(
          read.view.kind, judge.findings, "the pages of " + read.request(read.start));
    }
  }

  /** Gives what the judging made of the reply, or null if the read failed or was wrong. */
  private <T> @Nullable T send(
      ReadKind kind, ObjectNode body, BiFunction<JsonNode, Judge, T> judging) {
    int endpoint = random.nextInt(run.endpoints.size());
    boolean noCache = random.nextInt(READS_PER_FILL) == 0;
    long began = System.nanoTime();
    Reply reply = connections.read(endpoint, kind.operation(), body, noCache);
    Span span = run.span(kind, endpoint, began);
    if (!reply.isOk()) {
      return null;
    }
    if (reply.detail().equals(Reply.MAY_LACK_WRITES)) {
      run.tally.error(CheckResult.NOT_JUDGED);
      return null;
    }
    Judge judge = new Judge(run, span);
    T result = judging.apply(reply.json(), judge);
    if (!run.remembers(span)) {
      run.tally.error("too slow to be judged");
      return null;
    }
    run.tally.read(kind, reply.outcome() == CacheOutcome.HIT, judge.staleNanos());
    if (judge.findings.isEmpty()) {
      return result;
    }
    run.tally.violation(
        kind,
        judge.findings,
        "%s %s through %s (%s)"
            .formatted(
                kind.operation().wireName(),
                body,
                run.endpoints.get(endpoint),
                reply.outcome().label()));
    return null;
  }
}
