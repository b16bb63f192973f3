/** What both front doors use to remember a request by its bytes, and so not parse it again. */
package dev.flywheel.cache.memo;
