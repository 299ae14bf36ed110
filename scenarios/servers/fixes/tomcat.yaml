spec:
  template:
    spec:
      containers:
        - name: app
          lifecycle:
            preStop: { sleep: { seconds: 5 } }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: web }
data:
  server.xml: |
    <Server port="-1">
      <Service name="Catalina" gracefulStopAwaitMillis="15000">
        <Connector port="8080" bindOnInit="false" />
        <Engine name="Catalina" defaultHost="localhost">
          <Host name="localhost" appBase="/tmp" workDir="/tmp/work" deployOnStartup="false" autoDeploy="false">
            <Context path="" docBase="/app"><JarScanner scanClassPath="false" /></Context>
          </Host>
        </Engine>
      </Service>
    </Server>
