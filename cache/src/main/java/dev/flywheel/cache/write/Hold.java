package dev.flywheel.cache.write;

import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.coherence.Lifetime;

/** A write's hold on its item's generation, taken before the write is sent. */
record Hold(WrittenItem item, Generation generation, Lifetime lifetime) {}
