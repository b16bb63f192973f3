package dev.flywheel.protocol.error;

/** DynamoDB's errors, with what each looks like on the wire. */
public enum ErrorType {
  VALIDATION("ValidationException", Namespace.VALIDATE, 400),
  SERIALIZATION("SerializationException", Namespace.SERVICE, 400),
  UNKNOWN_OPERATION("UnknownOperationException", Namespace.SERVICE, 400),
  MISSING_AUTHENTICATION_TOKEN("MissingAuthenticationTokenException", Namespace.SERVICE, 400),
  INCOMPLETE_SIGNATURE("IncompleteSignatureException", Namespace.SERVICE, 400),
  UNRECOGNIZED_CLIENT("UnrecognizedClientException", Namespace.SERVICE, 400),
  INVALID_SIGNATURE("InvalidSignatureException", Namespace.SERVICE, 400),
  EXPIRED_TOKEN("ExpiredTokenException", Namespace.SERVICE, 400),
  ACCESS_DENIED("AccessDeniedException", Namespace.SERVICE, 400),
  THROTTLING("ThrottlingException", Namespace.AVAILABILITY, 400),
  RESOURCE_NOT_FOUND("ResourceNotFoundException", Namespace.DYNAMODB, 400),
  RESOURCE_IN_USE("ResourceInUseException", Namespace.DYNAMODB, 400),
  CONDITIONAL_CHECK_FAILED("ConditionalCheckFailedException", Namespace.DYNAMODB, 400),
  TRANSACTION_CANCELED("TransactionCanceledException", Namespace.DYNAMODB, 400),
  TRANSACTION_CONFLICT("TransactionConflictException", Namespace.DYNAMODB, 400),
  TRANSACTION_IN_PROGRESS("TransactionInProgressException", Namespace.DYNAMODB, 400),
  IDEMPOTENT_PARAMETER_MISMATCH("IdempotentParameterMismatchException", Namespace.DYNAMODB, 400),
  DUPLICATE_ITEM("DuplicateItemException", Namespace.DYNAMODB, 400),
  ITEM_COLLECTION_SIZE_LIMIT_EXCEEDED(
      "ItemCollectionSizeLimitExceededException", Namespace.DYNAMODB, 400),
  PROVISIONED_THROUGHPUT_EXCEEDED(
      "ProvisionedThroughputExceededException", Namespace.DYNAMODB, 400),
  LIMIT_EXCEEDED("LimitExceededException", Namespace.DYNAMODB, 400),
  EXPIRED_ITERATOR("ExpiredIteratorException", Namespace.DYNAMODB, 400),
  TRIMMED_DATA_ACCESS("TrimmedDataAccessException", Namespace.DYNAMODB, 400),
  TABLE_NOT_FOUND("TableNotFoundException", Namespace.DYNAMODB, 400),
  TABLE_ALREADY_EXISTS("TableAlreadyExistsException", Namespace.DYNAMODB, 400),
  TABLE_IN_USE("TableInUseException", Namespace.DYNAMODB, 400),
  BACKUP_NOT_FOUND("BackupNotFoundException", Namespace.DYNAMODB, 400),
  POINT_IN_TIME_RECOVERY_UNAVAILABLE(
      "PointInTimeRecoveryUnavailableException", Namespace.DYNAMODB, 400),
  INVALID_RESTORE_TIME("InvalidRestoreTimeException", Namespace.DYNAMODB, 400),
  INVALID_EXPORT_TIME("InvalidExportTimeException", Namespace.DYNAMODB, 400),
  EXPORT_NOT_FOUND("ExportNotFoundException", Namespace.DYNAMODB, 400),
  EXPORT_CONFLICT("ExportConflictException", Namespace.DYNAMODB, 400),
  IMPORT_NOT_FOUND("ImportNotFoundException", Namespace.DYNAMODB, 400),
  IMPORT_CONFLICT("ImportConflictException", Namespace.DYNAMODB, 400),
  OBJECT_NOT_FOUND("ObjectNotFoundException", Namespace.DYNAMODB, 400),
  REQUEST_ENTITY_TOO_LARGE("RequestEntityTooLargeException", Namespace.SERVICE, 413),
  INTERNAL_SERVER_ERROR("InternalServerError", Namespace.DYNAMODB, 500),
  SERVICE_UNAVAILABLE("ServiceUnavailable", Namespace.DYNAMODB, 503);

  private enum Namespace {
    DYNAMODB("com.amazonaws.dynamodb.v20120810"),
    VALIDATE("com.amazon.coral.validate"),
    SERVICE("com.amazon.coral.service"),
    AVAILABILITY("com.amazon.coral.availability");

    private final String prefix;

    Namespace(String prefix) {
      this.prefix = prefix;
    }
  }

  private final String wireName;
  private final Namespace namespace;
  private final int status;

  ErrorType(String wireName, Namespace namespace, int status) {
    this.wireName = wireName;
    this.namespace = namespace;
    this.status = status;
  }

  /** The name that SDKs match on, such as {@code ValidationException}. */
  public String wireName() {
    return wireName;
  }

  public int status() {
    return status;
  }

  String qualifiedName() {
    return namespace.prefix + "#" + wireName;
  }

  String messageField() {
    return switch (this) {
      case SERIALIZATION,
          TRANSACTION_CANCELED,
          TRANSACTION_IN_PROGRESS,
          IDEMPOTENT_PARAMETER_MISMATCH ->
          "Message";
      default -> "message";
    };
  }
}
