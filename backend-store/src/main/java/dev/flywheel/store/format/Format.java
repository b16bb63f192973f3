package dev.flywheel.store.format;

/** The formats of a file of items, named as in DynamoDB's API. */
public enum Format {
  DYNAMODB_JSON,
  ION,
  CSV
}
