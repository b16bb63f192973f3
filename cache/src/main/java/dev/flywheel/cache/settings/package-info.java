/** What an operator chooses: the cache's size, and what is cached for how long. */
package dev.flywheel.cache.settings;
