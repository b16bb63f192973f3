/**
 * The {@code flywheel} command, and {@link dev.flywheel.app.Flywheel}, which runs it inside a JVM.
 */
package dev.flywheel.app;
