/**
 * The front door for DynamoDB's JSON protocol over HTTP/1.1. {@code HttpConnection} reads the
 * requests, and {@code HttpCalls} takes each through the {@link dev.flywheel.proxy.http.Gate} to a
 * backend.
 */
package dev.flywheel.proxy.http;
