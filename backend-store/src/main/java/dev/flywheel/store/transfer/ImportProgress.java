package dev.flywheel.store.transfer;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.disk.Rows;
import dev.flywheel.store.format.ItemFile;
import java.util.ArrayList;
import java.util.List;

/**
 * How far an import has come. It is stored with each step's items, and its fields are part of the
 * format.
 */
final class ImportProgress {
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final int NAMED_FAULTS = 20;

  /** The key of the object being read. */
  public String object = "";

  /** How many of its entries are done. */
  public long entries;

  public long items;
  public long errors;
  public long bytesBeforeObject;
  public long bytesOfObject;

  /** The first few, each with its object and line. */
  public List<String> faults = new ArrayList<>();

  static ImportProgress of(Rows rows, int importId) {
    byte[] stored = rows.get(Keyspace.PROGRESS.of(importId).bytes());
    return stored == null
        ? new ImportProgress()
        : MAPPER.convertValue(Json.parseObject(stored), ImportProgress.class);
  }

  void saveIn(Batch batch, int importId) {
    batch.put(Keyspace.PROGRESS.of(importId).bytes(), Json.bytes(MAPPER.valueToTree(this)));
  }

  void startOn(String key) {
    if (!key.equals(object)) {
      object = key;
      entries = 0;
      bytesBeforeObject += bytesOfObject;
      bytesOfObject = 0;
    }
  }

  void count(ItemFile.Entry entry, long bytesRead) {
    entries++;
    bytesOfObject = bytesRead;
    if (entry.item() != null) {
      items++;
    } else if (errors++ < NAMED_FAULTS) {
      faults.add(
          object
              + ", line "
              + entry.line()
              + ": "
              + entry.fault().substring(0, Math.min(entry.fault().length(), 300)));
    }
  }

  String describeFaults() {
    return "Some of the items failed validation checks and were not imported. "
        + String.join(" | ", faults)
        + (errors > faults.size() ? " | and " + (errors - faults.size()) + " more" : "");
  }
}
