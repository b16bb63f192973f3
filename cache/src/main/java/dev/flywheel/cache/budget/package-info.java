/**
 * {@link dev.flywheel.cache.budget.HeapBudget} keeps all that is cached within {@code
 * --cache-size}.
 */
package dev.flywheel.cache.budget;
