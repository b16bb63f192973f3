/**
 * Global tables. Each store sends every change of a replica, its own or not, to each other region's
 * store, which keeps the later version of each item. {@code Link} sends, and {@code Receiver}
 * applies. The receiver stores how far the sender has come together with the items, so either may
 * crash.
 */
package dev.flywheel.store.replica;
