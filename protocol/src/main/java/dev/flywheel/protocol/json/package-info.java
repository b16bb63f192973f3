/** The one JSON configuration. */
package dev.flywheel.protocol.json;
