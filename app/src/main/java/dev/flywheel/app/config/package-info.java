/**
 * Reading options from flags, the environment and the configuration file, with errors that name
 * their place.
 */
package dev.flywheel.app.config;
