# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: tomcat
about: Tomcat 10.1 on Java 21, from Debian 13.
workload: { manifests: [manifests/tomcat.yaml] }
repeat: 1
traffic:
  routeLag: 2s
  requests: [{ path: /index.jsp }, { path: "/index.jsp?slow=1", slow: true }]

variants:
  - name: plain
    about: On SIGTERM it stops accepting at once, and cuts what is still open after 2 s.
    expect: { verdict: fail, because: [cut-in-flight] }

  - name: fixed
    about: A hook waits, and Tomcat waits for its connections to end.
    patches: [fixes/tomcat.yaml]
