<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job; these rules are about structure. -->
<module name="Checker">
  <property name="fileExtensions" value="java"/>
  <module name="FileTabCharacter"/>
  <!-- These have the names that javac once made up. -->
  <module name="SuppressionSingleFilter">
    <property name="files" value="[\\/]src[\\/]legacy[\\/]"/>
    <property name="checks" value="MethodName|TypeName"/>
  </module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>
    <module name="NeedBraces"/>
    <module name="EmptyCatchBlock"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="FinalClass"/>
    <module name="ModifierOrder"/>
    <module name="OneTopLevelClass"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="StringLiteralEquality"/>
    <module name="MethodName"/>
    <module name="MemberName"/>
    <module name="TypeName"/>
    <module name="MethodLength"><property name="max" value="90"/></module>
    <module name="NestedIfDepth"><property name="max" value="2"/></module>
    <module name="ImportControl">
      <property name="file" value="config/import-control.xml"/>
      <property name="path" value="[\\/]src[\\/]main[\\/]java[\\/]io[\\/]"/>
    </module>
  </module>
</module>
