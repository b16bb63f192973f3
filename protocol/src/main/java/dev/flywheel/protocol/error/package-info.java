/** DynamoDB's errors: their types, their statuses and their JSON. */
package dev.flywheel.protocol.error;
