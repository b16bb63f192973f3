/**
 * Reads CBOR (RFC 8949). Jackson writes it for us, but cannot read it: it has no parser for input
 * that arrives in parts, and it takes a large positive integer whose first bit is set as negative.
 */
package dev.flywheel.proxy.dax.cbor;
