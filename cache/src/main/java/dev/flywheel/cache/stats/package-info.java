/** The counts that metrics and the admin API show. */
package dev.flywheel.cache.stats;
