package dev.gyre.system.process;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.Duration;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.utility.MountableFile;

/** A server of the distribution as a container's first process, with its data in {@code /data}. */
public class GyreContainer extends GenericContainer<GyreContainer> {
  /** Any image with Java 17 or later and bash. */
  public static final String IMAGE =
      System.getenv().getOrDefault("GYRE_TEST_IMAGE", "eclipse-temurin:17-jre");

  GyreContainer(String command, String options) {
    super(IMAGE);
    String line =
        "/gyre/bin/gyre %s --data /data --host 0.0.0.0 --insecure %s".formatted(command, options);
    withCopyFileToContainer(MountableFile.forHostPath(Terminal.DISTRIBUTION, 0755), "/gyre");
    withCommand(line.strip().split(" "));
    waitingFor(Wait.forLogMessage("(?s)ready.*", 1).withStartupTimeout(Duration.ofMinutes(2)));
  }

  public static void assumeAnEngine() {
    assumeTrue(
        DockerClientFactory.instance().isDockerAvailable(),
        "There is no container engine. Start Docker, or set DOCKER_HOST.");
  }
}
