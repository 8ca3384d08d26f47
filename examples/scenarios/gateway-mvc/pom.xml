<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice-examples</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>sluice-scenarios-gateway-mvc</artifactId>
  <description>Test fixture: a route of Gateway Server WebMVC, and its upstream</description>

  <properties>
    <starter>spring-cloud-starter-gateway-server-webmvc</starter>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>sluice-aspect-runtime</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.cloud</groupId>
      <artifactId>${starter}</artifactId>
    </dependency>
  </dependencies>

  <build>
    <finalName>gateway-mvc</finalName>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- That line has no such gateway, so there is nothing to build. -->
    <profile>
      <id>boot-2.7</id>
      <properties>
        <starter>spring-cloud-starter</starter>
        <maven.main.skip>true</maven.main.skip>
        <spring-boot.repackage.skip>true</spring-boot.repackage.skip>
      </properties>
    </profile>
  </profiles>
</project>
