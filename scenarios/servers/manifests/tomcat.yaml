apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 2
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      securityContext: { runAsUser: 1000 }
      containers:
        - name: app
          image: localhost/drainlab/servers/tomcat:1
          command: [/usr/share/tomcat10/bin/catalina.sh, run]
          env:
            - { name: CATALINA_BASE, value: /tmp }
            - { name: CATALINA_OPTS, value: "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx128m" }
            - { name: JAVA_HOME, value: /usr }
          ports: [{ name: http, containerPort: 8080 }]
          readinessProbe: { httpGet: { path: /index.jsp, port: http }, periodSeconds: 2, timeoutSeconds: 10 }
          volumeMounts:
            - { name: config, mountPath: /tmp/conf }
            - { name: config, mountPath: /app/index.jsp, subPath: index.jsp }
      volumes: [{ name: config, configMap: { name: web } }]
---
apiVersion: v1
kind: Service
metadata: { name: web }
spec:
  selector: { app: web }
  ports: [{ name: http, port: 80, targetPort: http }]
---
apiVersion: v1
kind: ConfigMap
metadata: { name: web }
data:
  server.xml: |
    <Server port="-1">
      <Service name="Catalina">
        <Connector port="8080" />
        <Engine name="Catalina" defaultHost="localhost">
          <Host name="localhost" appBase="/tmp" workDir="/tmp/work" deployOnStartup="false" autoDeploy="false">
            <Context path="" docBase="/app"><JarScanner scanClassPath="false" /></Context>
          </Host>
        </Engine>
      </Service>
    </Server>
  web.xml: |
    <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
      <servlet>
        <servlet-name>jsp</servlet-name>
        <servlet-class>org.apache.jasper.servlet.JspServlet</servlet-class>
      </servlet>
      <servlet-mapping><servlet-name>jsp</servlet-name><url-pattern>*.jsp</url-pattern></servlet-mapping>
    </web-app>
  catalina.properties: |
    common.loader="${catalina.home}/lib/*.jar"
  index.jsp: |
    <%@ page session="false" %><% if (request.getParameter("slow") != null) Thread.sleep(3000); %>ok
