/**
 * The definitions of tables, indexes and streams, and the one way to change them. The ledger pairs
 * them with the rows: writers see the latest state, and readers a view that is durable.
 */
package dev.flywheel.store.catalog;
