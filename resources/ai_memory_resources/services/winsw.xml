<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by ai-memory setup, which overwrites it. -->
<service>
  <id>ai-memory-desktop</id>
  <name>ai-memory</name>
  <description>The ai-memory server.</description>
  <executable>__PROGRAM__</executable>
  <arguments>__ARGUMENTS__</arguments>
  <workingdirectory>__DATA__</workingdirectory>
  <env name="PATH" value="__PATH__"/>
  <logpath>__DATA__\logs</logpath>
  <log mode="roll"/>
  <onfailure action="restart" delay="5 sec"/>
</service>
