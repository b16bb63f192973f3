/** Where exports go and imports come from: folders, or S3. */
package dev.flywheel.store.bucket;
