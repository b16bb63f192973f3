/**
 * The DynamoDB Streams API, the stored form of stream records, and their removal after 24 hours.
 */
package dev.flywheel.store.stream;
