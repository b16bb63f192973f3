/** The connection to the server that passes messages on. It does not look into them. */
package dev.flywheel.proxy.fleet.link;
