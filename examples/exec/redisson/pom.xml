<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>locklab.examples</groupId>
  <artifactId>redisson-lock</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson</artifactId>
      <version>4.7.0</version>
    </dependency>
  </dependencies>

  <build>
    <finalName>lock</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <goals><goal>shade</goal></goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>Lock</mainClass>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- The lab starts many JVMs. `java @target/lock.args` starts one fast, from an archive of its classes. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>run</goal></goals>
            <configuration>
              <target>
                <property name="lock" location="${project.build.directory}/lock"/>
                <exec executable="java" inputstring="" output="${lock}.log">
                  <arg value="-XX:+UseSerialGC"/>
                  <arg value="-XX:ArchiveClassesAtExit=${lock}.jsa"/>
                  <arg value="-jar"/>
                  <arg value="${lock}.jar"/>
                </exec>
                <echo file="${lock}.args" encoding="UTF-8">
                  -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms32m -XX:-UsePerfData
                  -Xlog:disable -Xlog:all=warning:stderr -XX:+DisplayVMOutputToStderr
                  "-XX:SharedArchiveFile=${lock}.jsa" -jar "${lock}.jar"
                </echo>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
