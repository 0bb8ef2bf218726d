<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gyre</groupId>
    <artifactId>gyre</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>gyre-testkit</artifactId>
  <description>A cluster inside an application's own tests</description>

  <properties>
    <client-rules.skip>true</client-rules.skip>
    <release.skip>false</release.skip>
    <argLine>"@${config.dir}/broker.jvm-options" -Xmx1g</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.gyre</groupId>
      <artifactId>gyre-broker</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.gyre</groupId>
      <artifactId>gyre-producer-client</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.gyre</groupId>
      <artifactId>gyre-consumer-client</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
