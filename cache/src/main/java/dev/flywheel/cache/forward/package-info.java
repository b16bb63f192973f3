/** Sending a request to the backend, and carrying on with its reply on the right thread. */
package dev.flywheel.cache.forward;
