/** Posts a table's stream to an HTTP function, as Lambda's event source mappings would. */
package dev.flywheel.store.trigger;
