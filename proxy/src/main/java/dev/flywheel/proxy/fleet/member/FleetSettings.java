package dev.flywheel.proxy.fleet.member;

import java.time.Duration;
import java.util.Set;

/**
 * How a member behaves.
 *
 * @param forgetAfter how long a silent member's tables stay uncertain
 * @param writes the ids of the scopes to announce as written from the start: tables, or everything
 */
public record FleetSettings(Duration forgetAfter, Set<Long> writes) {}
