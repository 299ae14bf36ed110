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
          image: localhost/drainlab/servers/haproxy:1
          command: [haproxy, -W, -db, -f, /config/haproxy.cfg]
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
  haproxy.cfg: |
    global
      maxconn 1000
    defaults
      mode http
      timeout connect 5s
      timeout client 30s
      timeout server 30s
    frontend web
      bind :8080
      use_backend slow if { path /slow }
      default_backend quick
    backend quick
      http-request return status 200 content-type text/plain string ok
    backend slow
      tcp-request inspect-delay 3s
      tcp-request content accept if WAIT_END
      http-request return status 200 content-type text/plain string ok
