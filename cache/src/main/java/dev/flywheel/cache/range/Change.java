package dev.flywheel.cache.range;

import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.protocol.result.ItemBytes;
import org.jspecify.annotations.Nullable;

/**
 * A change to one item, as every range cache of its table is told it.
 *
 * @param partition the item's partition in the table
 * @param item what the item is now, unless it is absent or {@link Certainty#UNKNOWN}
 * @param knownAt when the request that tells of it started
 * @param generation for a change that is {@link Certainty#KNOWN}: the item's, while that holds
 */
public record Change(
    EntryKey key,
    EntryKey partition,
    Certainty certainty,
    @Nullable ItemBytes item,
    KeyHints hints,
    boolean fromStream,
    long knownAt,
    @Nullable Generation generation) {}
