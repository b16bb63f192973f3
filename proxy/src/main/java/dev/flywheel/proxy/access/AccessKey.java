package dev.flywheel.proxy.access;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A key that clients sign with, and its rights.
 *
 * @param tables the names or ARNs of the only tables that it may use; null for all
 */
public record AccessKey(String id, String secret, boolean readOnly, @Nullable Set<String> tables) {
  public boolean isRestricted() {
    return readOnly || tables != null;
  }

  /** Leaves the secret out. */
  @Override
  public String toString() {
    return "AccessKey[" + id + "]";
  }
}
