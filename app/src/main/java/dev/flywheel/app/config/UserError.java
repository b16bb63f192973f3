package dev.flywheel.app.config;

/** Something that the user can put right. Its message is one line that names the cause. */
public final class UserError extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  public UserError(String message) {
    super(message);
  }
}
