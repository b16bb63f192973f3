/** Files of items: DynamoDB JSON, Ion and CSV, read and written one item at a time. */
package dev.flywheel.store.format;
