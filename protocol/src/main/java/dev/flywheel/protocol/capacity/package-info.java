/** DynamoDB's arithmetic of capacity units, and the {@code ConsumedCapacity} that reports them. */
package dev.flywheel.protocol.capacity;
