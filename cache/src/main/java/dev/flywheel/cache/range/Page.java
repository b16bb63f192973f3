package dev.flywheel.cache.range;

import dev.flywheel.protocol.result.ItemBytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a query, before its filter and projection.
 *
 * @param lastKey its {@code LastEvaluatedKey}: null if it reached the end
 * @param bytes the size of the rows, as DynamoDB counts it
 */
public record Page(List<ItemBytes> rows, @Nullable ItemBytes lastKey, long bytes) {}
