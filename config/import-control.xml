<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
    "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!-- The layers, from the top. A package may import only those that come after it here, and itself. -->
<import-control pkg="io.jetsnake" strategyOnMismatch="allowed">
  <!-- Only internal.hazelcast may use these. -->
  <disallow pkg="com\.hazelcast\..*\b(impl|internal)" regex="true"/>
  <disallow pkg="com.hazelcast.jet.python"/>
  <disallow pkg="io.jetsnake.cli"/>
  <disallow pkg="io.jetsnake.client"/>
  <disallow pkg="picocli"/>
  <disallow pkg="py4j"/>
  <subpackage name="cli">
    <allow pkg="picocli"/>
    <allow pkg="io.jetsnake.cli"/>
    <allow pkg="io.jetsnake.client"/>
    <allow class="io.jetsnake.internal.(Deadline|Threads)" regex="true"/>
    <allow pkg="io.jetsnake.internal.spec"/>
    <allow pkg="io.jetsnake.internal.hazelcast"/>
    <disallow pkg="io.jetsnake.internal"/>
    <subpackage name="tune">
      <disallow pkg="io.jetsnake.cli" exact-match="true"/>
    </subpackage>
    <subpackage name="(options|output)" regex="true">
      <disallow pkg="io.jetsnake.cli"/>
    </subpackage>
  </subpackage>
  <subpackage name="client">
    <allow pkg="io.jetsnake.client.member"/>
    <subpackage name="kafka">
      <allow pkg="io.jetsnake.internal.kafka"/>
      <allow class="io.jetsnake.client.member.Kafka"/>
      <disallow pkg="io.jetsnake"/>
    </subpackage>
    <subpackage name="gateway">
      <allow pkg="py4j"/>
      <allow pkg="io.jetsnake.client"/>
    </subpackage>
    <subpackage name="plan">
      <allow pkg="io.jetsnake.client" exact-match="true"/>
      <allow pkg="io.jetsnake.client.records"/>
    </subpackage>
  </subpackage>
  <!-- The API comes here. -->
  <subpackage name="kafka">
    <allow pkg="io.jetsnake.internal.kafka"/>
    <disallow pkg="io.jetsnake"/>
  </subpackage>
  <subpackage name="internal">
    <allow pkg="io.jetsnake.internal" exact-match="true"/>
    <disallow pkg="io.jetsnake"/>
    <disallow pkg="com.hazelcast.jet"/>
    <subpackage name="kafka">
      <!-- A job keeps its Kafka jar when the members' library is upgraded, so this is all that it may use of that. -->
      <allow class="io.jetsnake.internal.jet.ConnectorContext"/>
      <disallow pkg="io.jetsnake"/>
      <disallow pkg="com.hazelcast.jet.impl"/>
      <allow pkg="com.hazelcast.jet"/>
    </subpackage>
    <subpackage name="s3">
      <!-- The same goes for its S3 jar. -->
      <allow class="io.jetsnake.internal.checkpoint.Store"/>
      <disallow pkg="io.jetsnake"/>
    </subpackage>
    <subpackage name="dag">
      <allow pkg="io.jetsnake.internal.(jet|hazelcast|spec|checkpoint)" regex="true"/>
      <disallow pkg="com.hazelcast.jet.impl"/>
      <allow pkg="com.hazelcast.jet"/>
    </subpackage>
    <subpackage name="jet">
      <disallow pkg="io.jetsnake.internal.dag"/>
      <allow pkg="io.jetsnake.internal"/>
      <disallow pkg="com.hazelcast.jet.impl"/>
      <disallow pkg="com.hazelcast.jet.python"/>
      <allow pkg="com.hazelcast.jet"/>
    </subpackage>
    <subpackage name="hazelcast">
      <allow pkg="io.jetsnake.internal.(metrics|process)" regex="true"/>
      <allow pkg="com.hazelcast"/>
    </subpackage>
    <subpackage name="checkpoint">
      <allow pkg="io.jetsnake.internal.codec"/>
      <disallow pkg="com.hazelcast"/>
    </subpackage>
    <subpackage name="versions">
      <disallow pkg="io.jetsnake.internal.(jet|hazelcast)" regex="true"/>
      <allow pkg="io.jetsnake.internal"/>
    </subpackage>
    <subpackage name="control">
      <allow pkg="io.jetsnake.internal.worker"/>
      <allow pkg="io.jetsnake.internal.spec"/>
      <allow pkg="io.jetsnake.internal.process"/>
      <allow pkg="io.jetsnake.internal.codec"/>
      <allow pkg="com.hazelcast.jet.core"/>
      <allow class="com.hazelcast.jet.Util"/>
    </subpackage>
    <subpackage name="service">
      <allow pkg="io.jetsnake.internal.metrics"/>
      <allow pkg="io.jetsnake.internal.runtime"/>
      <allow pkg="io.jetsnake.internal.environment"/>
      <allow pkg="io.jetsnake.internal.worker"/>
      <allow pkg="io.jetsnake.internal.spec"/>
      <allow pkg="io.jetsnake.internal.project"/>
      <allow pkg="io.jetsnake.internal.process"/>
      <allow pkg="io.jetsnake.internal.codec"/>
    </subpackage>
    <subpackage name="state">
      <allow pkg="io.jetsnake.internal.metrics"/>
      <allow pkg="io.jetsnake.internal.worker"/>
      <allow pkg="io.jetsnake.internal.spec"/>
      <allow pkg="io.jetsnake.internal.codec"/>
      <allow pkg="io.jetsnake.internal.wire"/>
    </subpackage>
    <subpackage name="runtime">
      <allow pkg="io.jetsnake.internal.state"/>
      <allow pkg="io.jetsnake.internal.metrics"/>
      <allow pkg="io.jetsnake.internal.environment"/>
      <allow pkg="io.jetsnake.internal.worker"/>
      <allow pkg="io.jetsnake.internal.spec"/>
      <allow pkg="io.jetsnake.internal.project"/>
      <allow pkg="io.jetsnake.internal.process"/>
      <disallow pkg="com.hazelcast"/>
    </subpackage>
    <subpackage name="environment">
      <allow pkg="io.jetsnake.internal.environment"/>
      <allow pkg="io.jetsnake.internal.spec"/>
      <allow pkg="io.jetsnake.internal.project"/>
      <allow pkg="io.jetsnake.internal.process"/>
    </subpackage>
    <subpackage name="worker">
      <allow pkg="io.jetsnake.internal.metrics"/>
      <allow pkg="io.jetsnake.internal.spec"/>
      <allow pkg="io.jetsnake.internal.process"/>
      <allow pkg="io.jetsnake.internal.codec"/>
      <allow pkg="io.jetsnake.internal.wire"/>
    </subpackage>
    <subpackage name="spec">
      <allow pkg="io.jetsnake.internal.project"/>
      <allow pkg="io.jetsnake.internal.codec"/>
      <allow class="com.hazelcast.jet.JetException"/>
    </subpackage>
    <subpackage name="process">
      <allow pkg="io.jetsnake.internal.codec"/>
      <allow pkg="io.jetsnake.internal.wire"/>
    </subpackage>
    <subpackage name="codec">
      <allow pkg="io.jetsnake.internal.codec"/>
      <allow pkg="io.jetsnake.internal.wire"/>
      <allow pkg="com.hazelcast.jet.datamodel"/>
    </subpackage>
    <subpackage name="wire">
      <allow pkg="io.jetsnake.internal.wire"/>
    </subpackage>
  </subpackage>
</import-control>
