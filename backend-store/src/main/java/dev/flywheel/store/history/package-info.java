/**
 * Point-in-time recovery, backups and restores. All read a table as it was at some stamp, through
 * {@link dev.flywheel.store.history.Past}, so they hold no snapshot open and resume after a crash.
 */
package dev.flywheel.store.history;
