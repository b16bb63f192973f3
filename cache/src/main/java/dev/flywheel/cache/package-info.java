/**
 * The cache. Its public face is this package with {@code settings}, {@code stats}, {@code peer} and
 * {@code memo}; no other module may use the rest.
 *
 * <p>Start reading at {@link dev.flywheel.cache.CachingBackend#handle}, which sends each call down
 * the {@code read} or the {@code write} path.
 */
package dev.flywheel.cache;
