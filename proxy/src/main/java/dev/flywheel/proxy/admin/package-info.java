/** The admin port: health checks, the metrics endpoint, the admin API and the live page. */
package dev.flywheel.proxy.admin;
