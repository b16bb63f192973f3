/** GetItem, BatchGetItem, Query and Scan. They read a durable view, and take no lock. */
package dev.flywheel.store.read;
