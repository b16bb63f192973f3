/** Shows figures: tables for the terminal, HTML pages that need no network, and progress bars. */
package dev.flywheel.tools.report;
