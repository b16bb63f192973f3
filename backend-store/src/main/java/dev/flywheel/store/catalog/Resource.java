package dev.flywheel.store.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Anything in the catalog that is neither a table nor a stream, such as a backup or an export. Its
 * id may own rows. The names of the components are part of the format.
 *
 * @param running whether a job is still to be done for it
 * @param holds the other ids whose rows must be kept for it, even if their table is deleted
 * @param readsFrom the earliest stamp that it needs of any history among those
 * @param expiresAt when it is removed, in epoch milliseconds; 0 for never
 * @param state what its {@link Kind} makes of it; never changed
 */
public record Resource(
    int id,
    String kind,
    boolean running,
    List<Integer> holds,
    long readsFrom,
    long expiresAt,
    JsonNode state) {
  /**
   * One kind of resource, whose state is a record. Its name and that record are part of the format.
   */
  public record Kind<T>(String name, Class<T> type) {
    public Resource create(int id, T state) {
      return new Resource(id, name, false, List.of(), 0, 0, CatalogRows.MAPPER.valueToTree(state));
    }

    public T stateOf(Resource resource) {
      return CatalogRows.MAPPER.convertValue(resource.state, type);
    }

    public Resource with(Resource resource, T state) {
      return new Resource(
          resource.id,
          name,
          resource.running,
          resource.holds,
          resource.readsFrom,
          resource.expiresAt,
          CatalogRows.MAPPER.valueToTree(state));
    }

    /** In the order in which they were made. */
    public Stream<Resource> in(Catalog catalog) {
      return catalog.resources().values().stream().filter(this::has);
    }

    public @Nullable Resource find(Catalog catalog, int id) {
      Resource resource = catalog.resources().get(id);
      return resource != null && has(resource) ? resource : null;
    }

    public boolean has(Resource resource) {
      return resource.kind.equals(name);
    }
  }

  public Resource started() {
    return new Resource(id, kind, true, holds, readsFrom, expiresAt, state);
  }

  public Resource holding(List<Integer> owners, long fromStamp) {
    return new Resource(id, kind, running, List.copyOf(owners), fromStamp, expiresAt, state);
  }

  public Resource expiringAt(long epochMillis) {
    return new Resource(id, kind, running, holds, readsFrom, epochMillis, state);
  }

  /** Its job is done, and it needs no other rows any more. */
  public Resource finished() {
    return new Resource(id, kind, false, List.of(), 0, expiresAt, state);
  }
}
