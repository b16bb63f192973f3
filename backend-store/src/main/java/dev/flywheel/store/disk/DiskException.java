package dev.flywheel.store.disk;

import org.rocksdb.RocksDBException;

/** A read or a write that the disk failed. */
public final class DiskException extends RuntimeException {
  private static final long serialVersionUID = 1;

  DiskException(RocksDBException cause) {
    super(cause.getMessage(), cause);
  }
}
