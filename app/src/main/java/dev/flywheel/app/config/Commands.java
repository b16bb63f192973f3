package dev.flywheel.app.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/**
 * Parses and runs a command line. An option that no flag sets is taken from the environment, or
 * else from the file, by adding it to the arguments: so all three are read by the same rules.
 */
public final class Commands {
  private static final String CONFIG = "config";
  private static final String FALLBACK = "default";
  private static final Set<String> WITHOUT_COMMAND = Set.of("-h", "--help", "-V", "--version");

  private final Supplier<Object> root;
  private final Map<String, String> environment;
  private final Map<String, String> fallbacks;

  /** An option's values, and where they came from. */
  private record Found(List<String> values, String origin) {}

  public Commands(
      Supplier<Object> root, Map<String, String> environment, Map<String, String> fallbacks) {
    this.root = root;
    this.environment = environment;
    this.fallbacks = fallbacks;
  }

  /** Runs the command, and returns its exit status. */
  public int execute(String... arguments) {
    try {
      return new CommandLine.RunLast().execute(parseAll(arguments));
    } catch (UserError | ParameterException error) {
      System.err.println("flywheel: " + error.getMessage());
      return 2;
    } catch (CommandLine.ExecutionException failure) {
      if (!(failure.getCause() instanceof UserError error)) {
        throw failure;
      }
      System.err.println("flywheel: " + error.getMessage());
      return 1;
    }
  }

  /** The command's object, with its options set. */
  public Object parse(String... arguments) {
    return last(parseAll(arguments)).commandSpec().userObject();
  }

  private ParseResult parseAll(String... given) {
    return parseAll(given, new HashMap<>());
  }

  private Reading readAgain(String[] given) {
    Map<String, String> origins = new HashMap<>();
    return readingOf(last(parseAll(given, origins)), origins);
  }

  private static Reading readingOf(ParseResult command, Map<String, String> origins) {
    Map<String, Object> options = new LinkedHashMap<>();
    command.commandSpec().options().stream()
        .filter(Commands::isSettable)
        .forEach(option -> options.put(option.longestName(), option.getValue()));
    Set<String> given =
        command.matchedOptions().stream()
            .map(OptionSpec::longestName)
            .filter(name -> !FALLBACK.equals(origins.get(name)))
            .collect(Collectors.toSet());
    return new Reading(command.commandSpec().userObject(), options, origins, given);
  }

  /** Notes in the map where each option came from that no flag set. */
  private ParseResult parseAll(String[] given, Map<String, String> origins) {
    List<String> arguments = new ArrayList<>(List.of(given));
    if (given.length == 0 || (given[0].startsWith("-") && !WITHOUT_COMMAND.contains(given[0]))) {
      arguments.add(0, "serve");
    }
    CommandLine parser = parser();
    ParseResult flags = parse(parser, arguments, Map.of());
    ParseResult command = last(flags);
    if (command.isUsageHelpRequested() || command.isVersionHelpRequested()) {
      return flags;
    }
    String path = command.matchedOptionValue(CONFIG, variable(CONFIG));
    ConfigFile file =
        path == null ? ConfigFile.NONE : ConfigFile.read(Path.of(path), names(parser));
    int end = arguments.contains("--") ? arguments.indexOf("--") : arguments.size();
    for (OptionSpec option : command.commandSpec().options()) {
      Found found =
          isSettable(option) && !command.hasMatchedOption(option) ? find(option, file) : null;
      if (found != null) {
        origins.put(option.longestName(), found.origin());
        arguments.addAll(
            end, found.values().stream().map(v -> option.longestName() + "=" + v).toList());
      }
    }
    ParseResult all = origins.isEmpty() ? flags : parse(parser(), arguments, origins);
    if (variable("require-backend") != null) {
      requireBackend(last(all));
    }
    if (last(all).commandSpec().userObject() instanceof ConfigFile.User user) {
      user.configure(file);
    }
    if (last(all).commandSpec().userObject() instanceof Reading.Repeater repeater) {
      repeater.readFrom(readingOf(last(all), origins), () -> readAgain(given));
    }
    return all;
  }

  /** The container image asks for this: its default data folder would vanish with it. */
  private static void requireBackend(ParseResult command) {
    List<String> choices =
        Stream.of("--upstream", "--data-dir")
            .filter(name -> command.commandSpec().findOption(name) != null)
            .toList();
    if (choices.contains("--data-dir")
        && !command.matchedOptionValue("--in-memory", false)
        && choices.stream().noneMatch(command::hasMatchedOption)) {
      throw new UserError(
          "this image needs %s (/data, on a volume): data kept in a container is lost with it"
              .formatted(String.join(" or ", choices)));
    }
  }

  private @Nullable Found find(OptionSpec option, ConfigFile file) {
    String name = nameOf(option);
    String variable = variable(name);
    if (variable != null) {
      List<String> values =
          option.isMultiValue() ? List.of(variable.split("\\s*,\\s*")) : List.of(variable);
      return new Found(values, variableName(name));
    }
    Setting setting = file.get(name);
    if (setting != null) {
      List<String> values = option.isMultiValue() ? setting.texts() : List.of(setting.text());
      return new Found(values, setting.place());
    }
    String fallback = fallbacks.get(name);
    return fallback == null ? null : new Found(List.of(fallback), FALLBACK);
  }

  private @Nullable String variable(String name) {
    String value = environment.get(variableName(name));
    return value == null || value.isBlank() ? null : value.strip();
  }

  private CommandLine parser() {
    CommandLine parser = new CommandLine(root.get());
    parser
        .getCommandSpec()
        .addOption(
            OptionSpec.builder("--" + CONFIG)
                .type(String.class)
                .paramLabel("FILE")
                .description("A YAML file of these options, with settings per table and per key.")
                .scopeType(ScopeType.INHERIT)
                .build());
    return parser
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, new Units.Time())
        .registerConverter(Boolean.class, new Units.Flag())
        .registerConverter(boolean.class, new Units.Flag());
  }

  private static ParseResult parse(
      CommandLine parser, List<String> arguments, Map<String, String> origins) {
    try {
      return parser.parseArgs(arguments.toArray(String[]::new));
    } catch (ParameterException e) {
      String origin = e.getArgSpec() instanceof OptionSpec o ? origins.get(o.longestName()) : null;
      throw new UserError(origin == null ? "" + e.getMessage() : origin + ": " + e.getMessage());
    }
  }

  private static Set<String> names(CommandLine command) {
    Set<String> names = new HashSet<>();
    command.getCommandSpec().options().stream()
        .filter(Commands::isSettable)
        .forEach(option -> names.add(nameOf(option)));
    command.getSubcommands().values().forEach(subcommand -> names.addAll(names(subcommand)));
    return names;
  }

  private static boolean isSettable(OptionSpec option) {
    return !option.usageHelp() && !option.versionHelp() && !nameOf(option).equals(CONFIG);
  }

  private static String nameOf(OptionSpec option) {
    return option.longestName().substring(2);
  }

  private static String variableName(String name) {
    return "FLYWHEEL_" + name.toUpperCase(Locale.ROOT).replace('-', '_');
  }

  private static ParseResult last(ParseResult result) {
    return result.hasSubcommand() ? last(result.subcommand()) : result;
  }
}
