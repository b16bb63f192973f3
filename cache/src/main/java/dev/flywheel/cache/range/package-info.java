/**
 * The cache of ranges: queries answered from rows, which writes keep up to date.
 *
 * <p>A <em>collection</em> is what is cached of one partition key value, in a table or an index. It
 * is made of <em>ranges</em> of sort keys, each known to be complete. A range's <em>slots</em> hold
 * its rows in order. A slot whose row is unknown is a <em>hole</em>. Rows of an index that have
 * equal keys are <em>tied</em>. Only the backend knows their order, so they are held only as it has
 * shown them.
 *
 * <p>Start at {@link dev.flywheel.cache.range.RangeCache}. A hit is a {@code Walk}, and a write
 * goes through {@code CollectionSet}. A miss reads a {@code FilledPage}, has an {@code Overlay} add
 * the writes that a lagging index lacks, and stores the result through {@code PageMerge}.
 */
package dev.flywheel.cache.range;
