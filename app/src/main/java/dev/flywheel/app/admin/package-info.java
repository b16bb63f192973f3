/** {@code flywheel admin}: a client of the admin API, which prints its answers as text. */
package dev.flywheel.app.admin;
