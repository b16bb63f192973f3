/**
 * Measures hit rates and read units. One client plays each access pattern directly, through the
 * proxies and through a proxy in shadow mode, each time on a new table. A relay in front of the
 * upstream counts the read units, so that no figure rests on what a proxy says about its own cost.
 */
package dev.flywheel.tools.cost;
