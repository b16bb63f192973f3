/**
 * What the store's larger features share: threads for long work, loading a new table, and calling
 * out.
 */
package dev.flywheel.store.job;
