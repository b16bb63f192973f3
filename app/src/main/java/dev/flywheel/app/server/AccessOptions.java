package dev.flywheel.app.server;

import dev.flywheel.app.config.ConfigFile;
import dev.flywheel.app.config.Setting;
import dev.flywheel.app.config.Units;
import dev.flywheel.app.config.UserError;
import dev.flywheel.proxy.access.AccessKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Who may send requests. */
final class AccessOptions {
  /** What can stand in a signature's credential. */
  private static final String KEY_ID = "[\\w.@+-]+";

  @Option(
      names = "--access-key",
      paramLabel = "ID:SECRET",
      converter = Pair.class,
      showDefaultValue = Visibility.NEVER,
      description = "A key that clients must sign with. Repeatable.")
  List<AccessKey> given = new ArrayList<>();

  private final Map<String, AccessKey> keys = new HashMap<>();

  /**
   * Joins the keys given as options to those in the file. A key in both takes its secret from the
   * option and its rights from the file, so that the file need hold no secret.
   */
  void configure(ConfigFile file) {
    for (AccessKey key : given) {
      if (keys.put(key.id(), key) != null) {
        throw new UserError("--access-key " + key.id() + " is given twice");
      }
    }
    for (Setting entry : file.section(ConfigFile.ACCESS_KEYS)) {
      keys.put(entry.name(), read(entry, keys.get(entry.name())));
    }
  }

  boolean hasKeys() {
    return !keys.isEmpty();
  }

  Set<AccessKey> keys() {
    return Set.copyOf(keys.values());
  }

  private static AccessKey read(Setting entry, @Nullable AccessKey given) {
    if (!entry.name().matches(KEY_ID)) {
      throw entry.error("an access key's id takes letters, digits and _ . @ + -");
    }
    Map<String, Setting> settings = entry.section(List.of("secret", "read-only", "tables"));
    Setting inFile = settings.get("secret");
    String secret = given != null ? given.secret() : inFile != null ? inFile.text() : null;
    if (secret == null) {
      throw entry.error("access key " + entry.name() + " needs a secret, here or in --access-key");
    }
    Setting readOnly = settings.get("read-only");
    Setting tables = settings.get("tables");
    return new AccessKey(
        entry.name(),
        secret,
        readOnly != null && readOnly.as(Units::flag),
        tables == null ? null : Set.copyOf(tables.texts()));
  }

  static final class Pair implements ITypeConverter<AccessKey> {
    @Override
    public AccessKey convert(String text) {
      String[] parts = text.split(":", 2);
      if (parts.length < 2 || !parts[0].matches(KEY_ID) || parts[1].isEmpty()) {
        throw new TypeConversionException("expected an id, a colon and a secret");
      }
      return new AccessKey(parts[0], parts[1], false, null);
    }
  }
}
