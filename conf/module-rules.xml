<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
    "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!-- What each package's source may import. Anything not listed fails the build. -->
<import-control pkg="dev.gyre">
  <allow pkg="java"/>
  <allow pkg="javax.net.ssl"/>
  <allow pkg="org.jspecify"/>
  <allow pkg="org.slf4j"/>

  <subpackage name="testsupport">
    <allow pkg="io.netty.pkitesting"/>
  </subpackage>

  <subpackage name="ring">
    <disallow pkg="java\.(io|net|nio\.(file|channels)|util\.concurrent)" regex="true"/>
    <disallow pkg="org.slf4j"/>
    <allow pkg="dev.gyre.ring"/>
    <allow pkg="com.dynatrace.hash4j"/>
    <allow class="org.apache.commons.codec.digest.MurmurHash2"/>
  </subpackage>

  <subpackage name="protocol">
    <allow pkg="dev\.gyre\.(protocol|ring)" regex="true"/>
    <allow pkg="io.netty"/>
    <allow pkg="com.esotericsoftware.kryo"/>
    <allow pkg="net.jpountz"/>
    <allow pkg="com.github.luben.zstd"/>
    <allow pkg="org.xerial.snappy"/>
    <allow pkg="javax\.(crypto|naming)" regex="true"/>
  </subpackage>

  <subpackage name="client">
    <allow pkg="dev\.gyre\.(client|protocol|ring)" regex="true"/>
    <allow pkg="io.netty"/>
    <allow pkg="com.esotericsoftware.kryo"/>
    <allow pkg="org.objenesis"/>
  </subpackage>

  <subpackage name="producer">
    <allow pkg="dev\.gyre\.(producer|client|protocol|ring)" regex="true"/>
    <allow pkg="io.netty"/>
  </subpackage>

  <subpackage name="consumer">
    <allow pkg="dev\.gyre\.(consumer|producer|client|protocol|ring)" regex="true"/>
    <allow pkg="io.netty"/>
  </subpackage>

  <subpackage name="zookeeper">
    <allow pkg="dev\.gyre\.(zookeeper|ring)" regex="true"/>
    <allow pkg="org.apache.curator"/>
    <allow pkg="org.apache.zookeeper"/>
    <allow pkg="org.apache.jute"/>
    <allow pkg="io.netty"/>
    <allow pkg="com.fasterxml.jackson"/>
  </subpackage>

  <subpackage name="broker">
    <allow pkg="dev.gyre.protocol"/>
    <allow pkg="dev.gyre.broker" local-only="true"/>
    <allow pkg="dev\.gyre\.broker\.(notice|vitals)" regex="true"/>
    <allow class="dev.gyre.client.net.Deadline" local-only="true"/>
    <allow class="com.sun.management.UnixOperatingSystemMXBean" local-only="true"/>
    <subpackage name="settings">
      <allow pkg="dev.gyre.broker.settings"/>
      <allow class="dev\.gyre\.zookeeper\.(Credentials|Passwords)" regex="true"/>
      <allow class="dev.gyre.client.Credentials"/>
      <allow class="dev.gyre.zookeeper.FormatVersion"/>
      <allow pkg="org\.apache\.commons\.(text|lang3)" regex="true"/>
    </subpackage>
    <subpackage name="disk">
      <allow class="com.sun.nio.file.ExtendedOpenOption"/>
    </subpackage>
    <subpackage name="journal">
      <allow pkg="dev\.gyre\.broker\.(journal|disk)" regex="true"/>
    </subpackage>
    <subpackage name="log">
      <allow pkg="dev\.gyre\.broker\.(log|disk)" regex="true"/>
      <allow pkg="net.openhft.chronicle"/>
      <allow class="com.sun.management.OperatingSystemMXBean"/>
    </subpackage>
    <subpackage name="store">
      <allow class="dev.gyre.zookeeper.FormatVersion"/>
      <allow pkg="dev\.gyre\.broker\.(store|log|journal|disk)" regex="true"/>
    </subpackage>
    <subpackage name="controller">
      <allow pkg="dev\.gyre\.(ring|zookeeper|broker\.(controller|settings))" regex="true"/>
    </subpackage>
    <subpackage name="cluster">
      <allow pkg="dev\.gyre\.(ring|zookeeper|broker\.(cluster|controller|settings))" regex="true"/>
    </subpackage>
    <subpackage name="recovery">
      <allow pkg="dev\.gyre\.(ring|zookeeper|broker\.(cluster|controller|store|log|disk|settings))" regex="true"/>
    </subpackage>
    <subpackage name="replication">
      <disallow pkg="java\.(io|net|nio\.(file|channels))" regex="true"/>
      <allow pkg="dev\.gyre\.(ring|zookeeper|broker\.(replication|controller|log|settings))" regex="true"/>
    </subpackage>
    <subpackage name="vitals">
      <allow pkg="dev.gyre.zookeeper"/>
      <allow class="io.netty.util.concurrent.Future"/>
    </subpackage>
    <subpackage name="traffic">
      <allow pkg="dev\.gyre\.(ring|zookeeper)" regex="true"/>
      <allow pkg="org.apache.datasketches"/>
    </subpackage>
    <subpackage name="peer">
      <allow pkg="dev\.gyre\.(zookeeper|client\.net)" regex="true"/>
      <allow class="dev.gyre.client.Credentials"/>
      <allow pkg="dev\.gyre\.broker\.(peer|replica|replication|cluster|controller|store|log|disk|settings|traffic)" regex="true"/>
      <allow pkg="io.netty"/>
    </subpackage>
    <subpackage name="elastic">
      <allow pkg="dev\.gyre\.(ring|zookeeper|broker\.(elastic|cluster|controller|peer|settings))" regex="true"/>
    </subpackage>
    <subpackage name="replica">
      <allow class="dev.gyre.zookeeper.Write"/>
      <allow pkg="dev\.gyre\.broker\.(replica|replication|cluster|controller|store|log|settings|traffic)" regex="true"/>
    </subpackage>
    <subpackage name="upkeep">
      <allow pkg="dev\.gyre\.broker\.(replica|replication|cluster|store|log|settings)" regex="true"/>
      <allow pkg="com.dynatrace.hash4j"/>
    </subpackage>
    <subpackage name="group">
      <disallow pkg="java\.(net|nio\.(file|channels))" regex="true"/>
      <allow pkg="dev\.gyre\.(ring|zookeeper|broker\.(group|replication|settings))" regex="true"/>
      <allow class="dev.gyre.broker.disk.Content"/>
    </subpackage>
    <subpackage name="coordination">
      <allow pkg="dev\.gyre\.broker\.(group|replica|replication|cluster)" regex="true"/>
    </subpackage>
    <subpackage name="access">
      <allow pkg="dev\.gyre\.(ring|zookeeper)" regex="true"/>
      <allow pkg="dev\.gyre\.broker\.(access|coordination|group|replica|replication|cluster|controller|settings|traffic|peer)" regex="true"/>
    </subpackage>
    <subpackage name="server">
      <allow pkg="dev\.gyre\.broker\.(server|access|group|replica|replication|log|settings)" regex="true"/>
      <allow pkg="io.netty"/>
    </subpackage>
  </subpackage>

  <subpackage name="kafka">
    <allow pkg="dev\.gyre\.(kafka|protocol|zookeeper)" regex="true"/>
    <allow pkg="dev\.gyre\.broker\.(server|access|replica|group|cluster|settings)" regex="true"/>
    <allow pkg="dev\.gyre\.broker\.(notice|vitals)" regex="true"/>
    <allow class="dev.gyre.broker.log.Span"/>
    <allow pkg="io.netty"/>
    <allow pkg="org.apache.kafka"/>
  </subpackage>

  <subpackage name="console">
    <allow pkg="dev\.gyre\.(console|broker|client|protocol|ring|zookeeper)" regex="true"/>
    <allow pkg="com.fasterxml.jackson"/>
    <subpackage name="http">
      <allow pkg="io.netty"/>
      <allow pkg="javax.net.ssl"/>
    </subpackage>
    <subpackage name="web">
      <allow pkg="dev.gyre.consumer"/>
      <allow pkg="com.github.benmanes.caffeine"/>
    </subpackage>
    <subpackage name="metrics">
      <allow pkg="io\.(micrometer|prometheus)" regex="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="testkit">
    <allow pkg="dev\.gyre\.(broker|client|protocol|zookeeper)" regex="true"/>
    <allow pkg="org.junit.jupiter.api.extension"/>
  </subpackage>

  <subpackage name="cli">
    <disallow pkg="dev.gyre.bench"/>
    <allow pkg="org\.apache\.commons\.(text|lang3)" regex="true"/>
    <allow pkg="dev.gyre"/>
    <allow pkg="picocli"/>
    <allow pkg="com.fasterxml.jackson"/>
    <allow pkg="org.HdrHistogram"/>
  </subpackage>

  <subpackage name="examples">
    <allow pkg="dev\.gyre\.(producer|consumer|client|protocol)" regex="true" exact-match="true"/>
  </subpackage>

  <subpackage name="bench">
    <allow pkg="dev.gyre"/>
    <allow pkg="picocli"/>
    <allow pkg="com.fasterxml.jackson"/>
    <allow pkg="org.HdrHistogram"/>
    <allow pkg="org.apache.kafka"/>
    <allow pkg="org.openjdk.jmh"/>
    <allow class="com.sun.management.OperatingSystemMXBean"/>
  </subpackage>
</import-control>
