/** Creates and fills tables from a user's files, when the store starts and when it is reset. */
package dev.flywheel.store.seed;
