/**
 * The operations on tables: creating, describing, changing and deleting them, their tags and their
 * time to live.
 */
package dev.flywheel.store.table;
