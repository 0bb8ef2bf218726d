<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gyre</groupId>
    <artifactId>gyre</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>gyre-broker</artifactId>
  <description>The broker</description>

  <properties>
    <client-rules.skip>true</client-rules.skip>
    <argLine>"@${config.dir}/broker.jvm-options" -Xmx1g</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.datasketches</groupId>
      <artifactId>datasketches-java</artifactId>
    </dependency>
    <dependency>
      <groupId>com.dynatrace.hash4j</groupId>
      <artifactId>hash4j</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.gyre</groupId>
      <artifactId>gyre-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.gyre</groupId>
      <artifactId>gyre-client-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.gyre</groupId>
      <artifactId>gyre-zookeeper</artifactId>
    </dependency>
    <dependency>
      <groupId>net.openhft</groupId>
      <artifactId>chronicle-queue</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-text</artifactId>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
