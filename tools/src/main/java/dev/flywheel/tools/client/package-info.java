/**
 * A small blocking client for DynamoDB's API, the bodies of its requests, and the scratch tables
 * that the tools create and remove.
 */
package dev.flywheel.tools.client;
