/**
 * Parses DynamoDB's subset of PartiQL into the trees that expressions use, and finds which keys a
 * statement names.
 */
package dev.flywheel.protocol.partiql;
