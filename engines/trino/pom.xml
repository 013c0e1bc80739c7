<?xml version="1.0" encoding="UTF-8"?>
<!-- Resolves one part of Trino (the server or a plugin) with the library versions of its release. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>icetrial</groupId>
  <artifactId>trino-part</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.trino</groupId>
        <artifactId>trino-root</artifactId>
        <version>${trino.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.trino</groupId>
      <artifactId>${trino.part}</artifactId>
      <version>${trino.version}</version>
    </dependency>
  </dependencies>
</project>
