/**
 * Condition, key condition, update and projection expressions. They are parsed and validated into
 * immutable trees, which are then evaluated against items.
 */
package dev.flywheel.protocol.expression;
