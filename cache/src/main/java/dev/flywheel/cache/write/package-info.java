/**
 * The write path, and changes that others report. {@link dev.flywheel.cache.write.WritePath} sends
 * a write and reads what its reply proves; {@link dev.flywheel.cache.write.ItemChanges} brings the
 * cache up to date with it before the client is answered.
 */
package dev.flywheel.cache.write;
