package dev.gyre.console.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.security.auth.module.UnixSystem;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.stream.Collectors;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;

/** Headless Chromium. Pages draw when their answers come, so everything here waits. */
final class Browser implements AutoCloseable {
  private final ChromeDriver driver;

  /** Skips the test where Chromium is missing. */
  Browser() {
    var options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1360,1000");
    if (new UnixSystem().getUid() == 0) {
      options.addArguments("--no-sandbox");
    }
    // The secured cluster's authority is made up on the spot.
    options.setAcceptInsecureCerts(true);
    var logs = new LoggingPreferences();
    logs.enable(LogType.BROWSER, Level.ALL);
    logs.enable(LogType.PERFORMANCE, Level.ALL);
    options.setCapability(ChromeOptions.LOGGING_PREFS, logs);
    // Given both programs, Selenium downloads nothing.
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(),
            options);
  }

  private static File onPath(String program) {
    Optional<File> found =
        Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
            .map(directory -> new File(directory, program))
            .filter(File::canExecute)
            .findFirst();
    assumeTrue(
        found.isPresent(),
        program + " is not on the PATH. On Debian, install chromium and chromium-driver.");
    return found.get();
  }

  /** Loads it afresh. */
  void open(String url) {
    driver.get("about:blank");
    driver.get(url);
  }

  void click(String selector) {
    eventually(() -> driver.findElement(By.cssSelector(selector)).click());
  }

  void follow(String linkText) {
    eventually(() -> driver.findElement(By.linkText(linkText)).click());
  }

  void type(String selector, CharSequence... keys) {
    eventually(() -> driver.findElement(By.cssSelector(selector)).sendKeys(keys));
  }

  void awaitText(String selector, String... parts) {
    eventually(() -> assertThat(text(selector)).as(selector).contains(parts));
  }

  void awaitCount(String selector, int count) {
    eventually(
        () ->
            assertThat(driver.findElements(By.cssSelector(selector))).as(selector).hasSize(count));
  }

  String text(String selector) {
    return driver.findElements(By.cssSelector(selector)).stream()
        .map(WebElement::getText)
        .collect(Collectors.joining("\n"));
  }

  /** Waits until the matching SVG paths have this many dots between them. */
  void awaitDots(String selector, long count) {
    String paths =
        "[...document.querySelectorAll(arguments[0])].map(path => path.getAttribute('d'))";
    eventually(
        () ->
            assertThat(run("return " + paths + ".join().split('M').length - 1", selector))
                .as(selector)
                .isEqualTo(count));
  }

  Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  void resize(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  /** Leaves a picture in {@code target/screenshots}, for people to look at. */
  void screenshot(String name) throws IOException {
    Path directory = Files.createDirectories(Path.of("target", "screenshots"));
    Files.write(directory.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
  }

  /** Since the last call, no script has failed or been blocked, and only this origin was asked. */
  void assertWellBehaved(String origin) throws IOException {
    driver.get("about:blank");
    var asked = new ArrayList<String>();
    for (LogEntry entry : driver.manage().logs().get(LogType.PERFORMANCE)) {
      JsonNode event = new ObjectMapper().readTree(entry.getMessage()).get("message");
      if (event.get("method").asText().equals("Network.requestWillBeSent")) {
        asked.add(event.at("/params/request/url").asText().replaceFirst("//[^/]*@", "//"));
      }
    }
    assertThat(asked)
        .filteredOn(url -> !url.startsWith("data:"))
        .isNotEmpty()
        .allMatch(url -> url.startsWith(origin + "/"));
    assertThat(driver.manage().logs().get(LogType.BROWSER).getAll())
        .extracting(LogEntry::getMessage)
        .allMatch(line -> line.matches("(?s)\\S*/api/\\S* - Failed to load resource.*"));
  }

  static void eventually(Runnable check) {
    await()
        .atMost(Duration.ofSeconds(90))
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(check::run);
  }

  @Override
  public void close() {
    driver.quit();
  }
}
