/** Tells whether a host is this machine's loopback. */
package dev.flywheel.protocol.net;
