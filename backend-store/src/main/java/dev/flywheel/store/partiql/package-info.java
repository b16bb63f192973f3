/**
 * Runs PartiQL statements, alone, in batches and in transactions, as the reads and writes of the
 * other packages.
 */
package dev.flywheel.store.partiql;
