package dev.flywheel.tools.check;

import static dev.flywheel.tools.client.Requests.bind;
import static dev.flywheel.tools.client.Requests.narrow;

import dev.flywheel.tools.client.Requests;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Draws queries of every shape. */
record PageReads(Run run, RandomGenerator random) {
  private static final int LARGEST_LIMIT = 4;

  /** A read of the partition in which a write put its item, or else of any. */
  PageRead around(Write write, View view) {
    PageRead read = whole(write, view);
    // Some stay plain, so that a cache of whole requests has something to hit.
    if (view == View.SCAN || random.nextInt(3) == 0) {
      return read;
    }
    if (view != View.UNSORTED && random.nextInt(3) > 0) {
      addKeyCondition(read);
    }
    if (random.nextBoolean()) {
      read.forward = false;
      read.body.put("ScanIndexForward", false);
    }
    if (random.nextInt(4) == 0) {
      addFilter(read, write);
    }
    addSelection(read);
    addPaging(read, write);
    return read;
  }

  private PageRead whole(Write write, View view) {
    Requests requests = run.requests;
    int own = Layout.partitionOf(write.item());
    int indexed = view.partitionOf(write);
    if (indexed == Write.NONE) {
      indexed = run.firstIndexKey() + random.nextInt(Layout.INDEX_KEYS);
    }
    return switch (view) {
      case TABLE -> new PageRead(view, own, requests.query(Layout.partitionKey(own)));
      case LOCAL -> new PageRead(view, own, requests.queryLocal(Layout.partitionKey(own)));
      case GLOBAL -> new PageRead(view, indexed, requests.queryByScore(Layout.indexKey(indexed)));
      case UNSORTED ->
          new PageRead(view, indexed, requests.queryUnsorted(Layout.indexKey(indexed)));
      case SCAN -> new PageRead(view, 0, requests.onTable());
    };
  }

  private void addKeyCondition(PageRead read) {
    int bound = anyPosition(read);
    String form =
        switch (random.nextInt(read.view == View.LOCAL ? 8 : 6)) {
          case 0 -> within(read, bound, bound, " = :a");
          case 1 -> within(read, read.lowest, bound - 1, " < :a");
          case 2 -> within(read, read.lowest, bound, " <= :a");
          case 3 -> within(read, bound + 1, read.highest, " > :a");
          case 4 -> within(read, bound, read.highest, " >= :a");
          case 5 -> {
            int other = anyPosition(read);
            bind(read.body, ":b", read.view.sortKey(Math.max(bound, other)));
            yield within(
                read, Math.min(bound, other), Math.max(bound, other), " BETWEEN :a AND :b");
          }
          default -> {
            read.lowest = bound;
            read.highest = lastLabelWithPrefix(bound);
            yield "begins_with(" + Requests.LOCAL + ", :a)";
          }
        };
    int first = form.contains("BETWEEN") ? read.lowest : bound;
    bind(narrow(read.body, form), ":a", read.view.sortKey(first));
  }

  private static String within(PageRead read, int lowest, int highest, String comparison) {
    read.lowest = lowest;
    read.highest = highest;
    return switch (read.view) {
      case LOCAL -> Requests.LOCAL + comparison;
      case GLOBAL -> Requests.SCORE + comparison;
      default -> Requests.SORT + comparison;
    };
  }

  private int anyPosition(PageRead read) {
    return switch (read.view) {
      case LOCAL, GLOBAL -> random.nextInt(read.view.movablePositions());
      default ->
          read.partition * Layout.PARTITION_ITEMS + random.nextInt(-1, Layout.PARTITION_ITEMS + 1);
    };
  }

  private static int lastLabelWithPrefix(int prefix) {
    return IntStream.range(prefix, Layout.LABELS.size())
        .filter(label -> labelText(label).startsWith(labelText(prefix)))
        .max()
        .orElseThrow();
  }

  private static String labelText(int label) {
    return Layout.LABELS.get(label).path("S").asText();
  }

  private void addFilter(PageRead read, Write subject) {
    if (read.view == View.UNSORTED) {
      // This index holds no colour.
      read.filter = write -> write.version() >= subject.version();
      read.body.put("FilterExpression", Requests.VERSION + " >= :f");
      bind(read.body, ":f", Layout.stamp(0, subject.version()));
    } else {
      int colour = random.nextInt(Layout.COLOURS);
      read.filter = write -> write.state().colour() == colour;
      read.body.put("FilterExpression", Layout.COLOUR + " = :f");
      bind(read.body, ":f", Requests.number(colour));
    }
  }

  private void addSelection(PageRead read) {
    int choice = random.nextInt(8);
    if (choice == 0) {
      read.countOnly = true;
      read.body.put("Select", "COUNT");
    } else if (choice <= 2) {
      read.projection =
          choice == 1 ? List.of(Requests.VERSION) : List.of(Requests.SORT, Requests.VERSION);
      read.body.put("ProjectionExpression", String.join(", ", read.projection));
    }
  }

  private void addPaging(PageRead read, Write subject) {
    if (random.nextBoolean()) {
      read.limit = 1 + random.nextInt(LARGEST_LIMIT);
      read.body.put("Limit", read.limit);
      read.walks = random.nextBoolean();
    }
    int item = subject.item();
    // A start key need not exist, but it must satisfy the key condition and leave room for a row.
    if (read.view == View.TABLE
        && random.nextInt(4) == 0
        && item >= read.lowest
        && item <= read.highest
        && !read.isFarBound(item)) {
      read.start = new PageRead.Cursor(item, item);
    }
  }
}
