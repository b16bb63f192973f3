/**
 * Access patterns that applications commonly have, each as a table's items and a seeded sequence of
 * requests. Nothing here sends a request or looks at a reply, so every run gets the same sequence.
 */
package dev.flywheel.tools.pattern;
