/**
 * The front door for DAX's binary protocol. {@code DaxConnection} reads the calls, and {@code
 * DaxCalls} translates each into the request that it would have been over HTTP. Access, cache and
 * backend then treat both alike.
 */
package dev.flywheel.proxy.dax;
