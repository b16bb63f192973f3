package dev.flywheel.cache.stats;

import java.util.Locale;

/** Why a look-up missed. */
public enum MissReason {
  /** Nothing of it was stored, or so long ago that the cache has forgotten. */
  NEVER_SEEN,
  EXPIRED,
  /** It was removed to make room. */
  EVICTED,
  /** A write through this proxy changed it, and did not show the result. */
  WRITTEN_HERE,
  /** A peer, a stream or an audit told of a change. */
  WRITTEN_ELSEWHERE,
  /** A write may still land, or go unheard, so nothing is cached for long. */
  UNCERTAIN,

  /** An operator removed it, or its table was altered or bypassed. */
  FLUSHED,
  /** It is cached, but the request asked for something fresher. */
  TOO_OLD;

  private final String label = name().toLowerCase(Locale.ROOT);

  /** The spelling in metrics and in the {@code X-Flywheel-Miss} header. */
  public String label() {
    return label;
  }
}
