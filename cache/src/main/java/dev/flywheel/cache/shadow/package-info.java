/**
 * Shadow mode. Every request goes to the backend unchanged, and its client gets that reply. Beside
 * it the ordinary cache runs over a model of the backend, which answers fills from what the
 * clients' own replies have shown. So the counts tell what the cache would have done, and nothing
 * more is read.
 */
package dev.flywheel.cache.shadow;
