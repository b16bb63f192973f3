package dev.flywheel.app.observe;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import dev.flywheel.app.Flywheel;
import dev.flywheel.app.harness.Api;
import dev.flywheel.app.harness.Programs;
import dev.flywheel.app.harness.RedisServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LivePageTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  private static Playwright playwright;
  private static Browser browser;

  private final Page page = browser.newPage();
  private final List<String> faults = new ArrayList<>();

  @BeforeAll
  static void launch() {
    Path chromium = Path.of(Programs.find("chromium"));
    playwright = Playwright.create();
    browser =
        playwright.chromium().launch(new BrowserType.LaunchOptions().setExecutablePath(chromium));
    PlaywrightAssertions.setDefaultAssertionTimeout(15_000);
  }

  @AfterAll
  static void quit() {
    if (playwright != null) {
      playwright.close();
    }
  }

  @AfterEach
  void noScriptFailedAndNothingCameFromElsewhere() {
    page.close();
    assertThat(faults).isEmpty();
  }

  @Test
  void theFiguresMoveAndAKeyIsEvicted() {
    try (Flywheel flywheel = Flywheel.start()) {
      Api api = new Api(flywheel.endpoint());
      api.createTable("users", false);
      open(flywheel);
      assertThat(figure("Hit rate")).hasText("–");

      api.put("users", MARKUP, "1");
      for (int i = 0; i < 5; i++) {
        assertThat(api.get("users", MARKUP).isHit()).isTrue();
      }
      assertThat(figure("Hit rate")).hasText("100.0%");
      assertThat(figure("Median hit")).hasText(Pattern.compile("\\d [µm]?s"));
      assertThat(page.locator("#tables")).containsText("None possible");
      assertThat(page.locator(".plots canvas")).hasCount(3);
      assertThat(page.locator("#hot-keys code")).hasText("pk=" + MARKUP);
      assertThat(page.locator("main img")).hasCount(0);

      page.locator("#hot-keys button").click();
      assertThat(page.locator("#toast")).containsText("Evicted");
      assertThat(api.get("users", MARKUP).isHit()).isFalse();

      page.onceDialog(dialog -> dialog.accept());
      page.locator("#bypass-all").click();
      assertThat(page.locator("#state")).hasText("Bypassed");
    }
    assertThat(page.locator("#state")).hasText("Unreachable");
  }

  @Test
  void aStoreAsksForItsTokenAndShowsItsPartitions() {
    try (Flywheel store = Flywheel.start("store", "--enforce-capacity", "--admin-token=t0ken")) {
      new Api(store.endpoint()).createTable("users", false);
      open(store);
      page.locator("#token").fill("t0ken");
      assertThat(page.locator("main")).isHidden();
      page.keyboard().press("Enter");

      assertThat(page.locator("#partitions .range")).hasCount(4);
      assertThat(figure("Partitions")).hasText("4");
      assertThat(page.locator("#controls")).isHidden();
    }
  }

  @Test
  void shadowModeSaysThatItsFiguresAreHypothetical() {
    try (Flywheel flywheel = Flywheel.start("--shadow")) {
      open(flywheel);
      assertThat(figure("Would-be hit rate")).isVisible();
      assertThat(page.locator("#advice")).containsText("what would have been");
    }
  }

  @Test
  void aFleetShowsItsMembersAndItsLink(@TempDir Path folder) {
    try (RedisServer link = new RedisServer(folder);
        Flywheel store = Flywheel.start("store");
        Flywheel member =
            Flywheel.start("--upstream=" + store.endpoint(), "--fleet=" + link.url())) {
      open(member);
      assertThat(figure("Fleet")).hasText("1 member");
      link.freeze();
      assertThat(figure("Fleet")).hasText("Link down");
      assertThat(page.locator("#advice")).containsText("link is down");
      link.thaw();
      assertThat(figure("Fleet")).hasText("1 member");
    }
  }

  private void open(Flywheel server) {
    String address = server.adminEndpoint() + "/";
    page.onPageError(faults::add);
    page.onConsoleMessage(
        message -> {
          if (message.text().contains("Content Security Policy")) {
            faults.add(message.text());
          }
        });
    page.onRequest(
        request -> {
          if (!request.url().startsWith(address)) {
            faults.add(request.url());
          }
        });
    page.navigate(address);
  }

  private Locator figure(String title) {
    return page.locator("[data-figure='" + title + "'] strong");
  }
}
