/**
 * Transactions, their cancellation reasons, and the request tokens that make them safe to repeat.
 */
package dev.flywheel.store.transaction;
