/** The parameters of each operation on items, validated as far as they can be without a schema. */
package dev.flywheel.protocol.request;
