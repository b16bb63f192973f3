package dev.flywheel.cache.change;

import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.coherence.Lifetime;

/**
 * What was known of an item when a write to it began.
 *
 * @param generation the item's. If it has not ended, no other change has overlapped the write.
 * @param lifetime of what the write shows. It is brief if the item was uncertain.
 */
public record Stamp(Generation generation, Lifetime lifetime) {}
