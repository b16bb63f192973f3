/**
 * How the cache knows that something it holds is still right.
 *
 * <p>Data lies in nested {@linkplain dev.flywheel.cache.peer.Scope scopes}. Whatever is cached
 * holds the {@linkplain dev.flywheel.cache.coherence.Generation generation} that its scope had
 * before the data was read. To <em>invalidate</em> a scope is to end its generation, in constant
 * time. A scope is <em>uncertain</em> while it may change without our hearing of it. What is read
 * meanwhile has a <em>brief</em> {@linkplain dev.flywheel.cache.coherence.Lifetime lifetime}.
 */
package dev.flywheel.cache.coherence;
