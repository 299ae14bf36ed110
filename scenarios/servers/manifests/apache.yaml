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
          image: localhost/drainlab/servers/apache:1
          command: [apache2, -D, FOREGROUND, -f, /config/httpd.conf]
          ports: [{ name: http, containerPort: 8080 }]
          readinessProbe: { httpGet: { path: /, port: http }, periodSeconds: 2, timeoutSeconds: 10 }
          volumeMounts: [{ name: config, mountPath: /config }]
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
  httpd.conf: |
    ServerName web
    ServerRoot /usr/lib/apache2
    DefaultRuntimeDir /tmp
    PidFile /tmp/httpd.pid
    ErrorLog /dev/null
    LoadModule mpm_event_module modules/mod_mpm_event.so
    LoadModule authz_core_module modules/mod_authz_core.so
    LoadModule alias_module modules/mod_alias.so
    LoadModule setenvif_module modules/mod_setenvif.so
    LoadModule env_module modules/mod_env.so
    LoadModule ratelimit_module modules/mod_ratelimit.so
    Listen 8080
    DocumentRoot /config
    Alias /slow /usr/share/common-licenses/GFDL-1.3
    AliasMatch ^/$ /config/index.html
    <Location /slow>
      SetOutputFilter RATE_LIMIT
      SetEnv rate-limit 8
    </Location>
    IncludeOptional /config/more-*.conf
  index.html: |
    ok
