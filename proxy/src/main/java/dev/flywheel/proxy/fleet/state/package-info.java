/**
 * A member's view of the fleet: its peers, the uncertain scopes, the switches and the stream
 * leases. {@code Receiver} updates it from the peers' messages. One thread owns all of it.
 */
package dev.flywheel.proxy.fleet.state;
