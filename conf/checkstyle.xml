<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job. These rules are about names, size and the module boundaries. -->
<module name="Checker">
  <module name="FileLength"><property name="max" value="450"/></module>
  <module name="JavadocPackage"/>
  <module name="SuppressionSingleFilter">
    <property name="files" value="[/\\]src[/\\]test[/\\]"/>
    <property name="checks" value="JavadocPackage|MissingJavadocType|ImportControl"/>
  </module>
  <module name="TreeWalker">
    <module name="ImportControl"><property name="file" value="${config_loc}/module-rules.xml"/></module>
    <module name="AvoidStarImport"/>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>
    <module name="NeedBraces"/>
    <module name="EmptyCatchBlock"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="OneTopLevelClass"/>
    <module name="ModifierOrder"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="StringLiteralEquality"/>
    <module name="MissingJavadocType"/>
    <module name="MethodLength"><property name="max" value="80"/></module>
    <module name="MethodName"/>
    <module name="MemberName"/>
    <module name="ParameterName"/>
    <module name="LocalVariableName"/>
    <module name="ConstantName"/>
    <module name="TypeName">
      <property name="format" value="^[A-Z][A-Za-z0-9]*(?&lt;!Manager|Helper|Util|Utils|Impl)$"/>
      <message key="name.invalidPattern" value="Name ''{0}'' after its job."/>
    </module>
  </module>
</module>
