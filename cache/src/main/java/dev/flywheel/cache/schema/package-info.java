/** The tables in use: their schemas, kept current, and what the cache keeps for each. */
package dev.flywheel.cache.schema;
