package dev.flywheel.proxy.access;

import dev.flywheel.proxy.dax.DaxGate;
import dev.flywheel.proxy.http.Gate;

/** One rule of access, for both front doors. */
public interface Gates extends Gate, DaxGate {}
