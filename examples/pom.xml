<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>sluice-examples</artifactId>
  <packaging>pom</packaging>
  <description>A shop, a gateway before it, a WebFlux feed, and the tests that run them on each Spring Boot line</description>

  <modules>
    <module>shop</module>
    <module>gateway</module>
    <module>feed</module>
    <module>scenarios/common</module>
    <module>scenarios/mvc</module>
    <module>scenarios/reactive</module>
    <module>scenarios/kotlin</module>
    <module>scenarios/gateway-mvc</module>
    <module>scenarios/spring-data</module>
    <module>scenarios/config-server</module>
    <module>tests</module>
    <module>neighbours</module>
  </modules>

  <properties>
    <!-- The newest line. The profiles below choose the others. -->
    <line>boot-4.2</line>
    <spring-boot.version>4.2.0</spring-boot.version>
    <spring-cloud.version>2026.0.0</spring-cloud.version>
    <aop.starter>spring-boot-starter-aspectj</aop.starter>
    <mvc.starter>spring-boot-starter-webmvc</mvc.starter>
    <gateway.starter>spring-cloud-starter-gateway-server-webflux</gateway.starter>
    <gateway.prefix>spring.cloud.gateway.server.webflux</gateway.prefix>
    <resilience4j.binding>resilience4j-spring-boot4</resilience4j.binding>
    <!-- The tags of the tests that are about other lines. -->
    <other.lines>only-boot-2.7</other.lines>

    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <!-- Otherwise an application whose own code is unchanged keeps the libraries it was first packaged with. -->
    <maven.jar.forceCreation>true</maven.jar.forceCreation>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- The only binding that its BOM leaves out. -->
      <dependency>
        <groupId>io.github.resilience4j</groupId>
        <artifactId>resilience4j-spring-boot4</artifactId>
        <version>2.4.0</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <directory>${project.basedir}/target/${line}</directory>
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>org.springframework.boot</groupId>
          <artifactId>spring-boot-maven-plugin</artifactId>
          <version>${spring-boot.version}</version>
          <executions>
            <execution>
              <goals>
                <goal>repackage</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <!-- Only the examples have these, so every line runs the same library jars and a link error cannot hide. -->
  <profiles>
    <profile>
      <id>boot-3.5</id>
      <properties>
        <line>boot-3.5</line>
        <spring-boot.version>3.5.16</spring-boot.version>
        <spring-cloud.version>2025.0.0</spring-cloud.version>
        <aop.starter>spring-boot-starter-aop</aop.starter>
        <mvc.starter>spring-boot-starter-web</mvc.starter>
        <gateway.starter>spring-cloud-starter-gateway</gateway.starter>
        <resilience4j.binding>resilience4j-spring-boot3</resilience4j.binding>
        <other.lines>only-boot-2.7,only-boot-4.2</other.lines>
      </properties>
    </profile>
    <profile>
      <id>boot-2.7</id>
      <properties>
        <line>boot-2.7</line>
        <spring-boot.version>2.7.18</spring-boot.version>
        <spring-cloud.version>2021.0.9</spring-cloud.version>
        <aop.starter>spring-boot-starter-aop</aop.starter>
        <mvc.starter>spring-boot-starter-web</mvc.starter>
        <gateway.starter>spring-cloud-starter-gateway</gateway.starter>
        <gateway.prefix>spring.cloud.gateway</gateway.prefix>
        <resilience4j.binding>resilience4j-spring-boot2</resilience4j.binding>
        <other.lines>after-boot-2.7,only-boot-4.2</other.lines>
      </properties>
    </profile>
  </profiles>
</project>
