/** Exports to buckets and imports from them, in DynamoDB's layout. */
package dev.flywheel.store.transfer;
