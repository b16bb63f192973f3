/**
 * What the cache spends. {@link dev.flywheel.cache.budget.HeapBudget} keeps all that is cached
 * within {@code --cache-size}, and {@link dev.flywheel.cache.budget.FillPolicy} keeps fills within
 * the read units that hits save.
 */
package dev.flywheel.cache.budget;
