/**
 * {@code flywheel check}. Clients write versioned items and keep each item's history. Every item
 * that a read returns, or leaves out, is judged against that history.
 */
package dev.flywheel.tools.check;
