/**
 * The rules of Query and Scan that the store and the cache share: what a request may ask of a table
 * or an index, how keys sort, and where a page ends.
 */
package dev.flywheel.protocol.paging;
