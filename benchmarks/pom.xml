<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flywheel</groupId>
    <artifactId>flywheel-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>flywheel-benchmarks</artifactId>
  <description>Load generator, consistency checker, JMH, comparison with peers</description>

  <dependencies>
    <dependency>
      <groupId>dev.flywheel</groupId>
      <artifactId>flywheel-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.flywheel</groupId>
      <artifactId>flywheel-cache</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.flywheel</groupId>
      <artifactId>flywheel-backend-store</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.flywheel</groupId>
      <artifactId>flywheel-proxy</artifactId>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
      <version>2.2.2</version>
    </dependency>
  </dependencies>
</project>
