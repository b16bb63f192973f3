package dev.flywheel.store.catalog;

/** The folder holds a replica, whose peers know it by a region other than the store's. */
public final class WrongRegionException extends RuntimeException {
  private static final long serialVersionUID = 1;

  WrongRegionException(String table, String region) {
    super("holds the global table " + table + ", and so needs --store-region " + region);
  }
}
