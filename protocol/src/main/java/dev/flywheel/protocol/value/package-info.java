/**
 * Attribute values and items, with DynamoDB's limits, sizes and order. Values that DynamoDB holds
 * equal are equal here, however the JSON spelled them.
 */
package dev.flywheel.protocol.value;
