<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gyre</groupId>
    <artifactId>gyre</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>gyre-test-support</artifactId>
  <description>Certificates and secrets for the tests of Gyre's own modules</description>

  <properties>
    <release.skip>true</release.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-pkitesting</artifactId>
    </dependency>
  </dependencies>
</project>
