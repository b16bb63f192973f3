/**
 * The cache of ranges: queries answered from rows, which writes keep up to date.
 *
 * <p>A <em>collection</em> is what is cached of one partition key value, in a table or an index. It
 * is made of <em>ranges</em> of sort keys, each known to be complete. A range's <em>slots</em> hold
 * its rows in order. A slot whose row is unknown is a <em>hole</em>. Rows of an index that have
 * equal keys are <em>tied</em>, and come in an order that only the backend knows.
 *
 * <p>Start at {@link dev.flywheel.cache.range.RangeCache}. Reads go through {@code Walk}, fills
 * through {@code PageMerge}, and writes through {@code CollectionSet}.
 */
package dev.flywheel.cache.range;
