<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flywheel</groupId>
    <artifactId>flywheel-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>flywheel-backend-store</artifactId>
  <description>The bundled store: tables, partitions, indexes, transactions, streams, TTL, capacity</description>

  <dependencies>
    <dependency>
      <groupId>dev.flywheel</groupId>
      <artifactId>flywheel-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>org.rocksdb</groupId>
      <artifactId>rocksdbjni</artifactId>
    </dependency>
  </dependencies>
</project>
