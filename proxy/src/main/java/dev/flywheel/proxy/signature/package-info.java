/** Signature Version 4: its header and its arithmetic, for clients' requests and for our own. */
@NullMarked
package dev.flywheel.proxy.signature;

import org.jspecify.annotations.NullMarked;
