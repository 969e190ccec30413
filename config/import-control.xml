<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
    "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!-- Imports run one way: cli, the API, stage, then environment, worker and project, then process and wire. -->
<import-control pkg="io.jetsnake" strategyOnMismatch="allowed">
  <disallow pkg="com\.hazelcast\..*\b(impl|internal)" regex="true"/>
  <disallow pkg="com.hazelcast.jet.python"/>
  <disallow pkg="io.jetsnake.cli"/>
  <disallow pkg="picocli"/>
  <disallow pkg="py4j"/>
  <subpackage name="cli">
    <allow pkg="picocli"/>
    <allow pkg="py4j"/>
    <allow pkg="io.jetsnake.cli"/>
    <disallow pkg="io.jetsnake.internal"/>
    <file name="JarSubmission"><allow class="com.hazelcast.instance.impl.HazelcastBootstrap"/></file>
  </subpackage>
  <subpackage name="internal">
    <allow pkg="io.jetsnake.internal" exact-match="true"/>
    <allow pkg="io.jetsnake.internal.wire"/>
    <disallow pkg="io.jetsnake"/>
    <allow pkg="com.hazelcast.jet.datamodel"/>
    <disallow pkg="com.hazelcast.jet"/>
    <subpackage name="stage">
      <allow pkg="io.jetsnake.internal"/>
      <disallow pkg="com.hazelcast.jet.impl"/>
      <disallow pkg="com.hazelcast.jet.python"/>
      <allow pkg="com.hazelcast.jet"/>
      <file name="JetInternals"><allow pkg="com.hazelcast"/></file>
    </subpackage>
    <subpackage name="environment">
      <allow pkg="io.jetsnake.internal.process"/>
      <allow pkg="io.jetsnake.internal.project"/>
      <allow pkg="io.jetsnake.internal.environment"/>
    </subpackage>
    <subpackage name="worker"><allow pkg="io.jetsnake.internal.process"/></subpackage>
  </subpackage>
</import-control>
