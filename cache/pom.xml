<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flywheel</groupId>
    <artifactId>flywheel-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>flywheel-cache</artifactId>
  <description>The item cache, the query cache, and what a write invalidates</description>

  <dependencies>
    <dependency>
      <groupId>dev.flywheel</groupId>
      <artifactId>flywheel-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>caffeine</artifactId>
      <version>3.3.1</version>
    </dependency>
  </dependencies>
</project>
