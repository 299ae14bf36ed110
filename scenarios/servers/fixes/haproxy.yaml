spec:
  template:
    spec:
      containers:
        - name: app
          lifecycle:
            preStop: { exec: { command: [sh, -c, "sleep 5; kill -USR1 1; while kill -0 1; do sleep 1; done"] } }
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
      option idle-close-on-response
      timeout http-keep-alive 10s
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
