<aspectj>
  <!-- The aspects are those in spring-security-aspects' own META-INF/aop.xml. -->
  <weaver options="-nowarn -Xlint:ignore">
    <include within="dev.sluice.neighbours.beans.WovenSecurityIT.*"/>
    <include within="org.springframework.security..aspectj..*"/>
  </weaver>
</aspectj>
