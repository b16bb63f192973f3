package dev.flywheel.app.measure;

import com.fasterxml.jackson.databind.JsonNode;

/** A bench's figures in their three forms, and whether every request succeeded. */
record BenchReport(JsonNode json, String text, String html, boolean succeeded) {}
