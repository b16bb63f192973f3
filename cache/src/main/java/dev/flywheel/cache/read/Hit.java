package dev.flywheel.cache.read;

import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.observe.HitPart;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An answer that the cache holds.
 *
 * @param plain the entry, if its own reply answers the read as it stands
 */
record Hit(List<HitPart> parts, Body body, @Nullable Entry plain) {}
