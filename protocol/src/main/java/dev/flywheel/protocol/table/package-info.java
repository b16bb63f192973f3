/** Tables' names and key schemas, and the checks of a key against them. */
package dev.flywheel.protocol.table;
