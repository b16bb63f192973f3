/** What the caches of a fleet tell each other. Only hashes are told: no name, key or item. */
package dev.flywheel.cache.peer;
