/**
 * The commands {@code bench}, {@code check} and {@code demo}: their options, and the servers that
 * they start when given no endpoint. The measuring itself is in the {@code tools} module.
 */
package dev.flywheel.app.measure;
