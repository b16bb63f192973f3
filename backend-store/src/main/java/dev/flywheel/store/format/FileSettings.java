package dev.flywheel.store.format;

import java.util.List;

/**
 * How to read a file of items.
 *
 * @param delimiter between CSV's columns
 * @param header the names of those columns; empty if the first line has them
 */
public record FileSettings(
    Format format, Compression compression, char delimiter, List<String> header) {}
