spec:
  template:
    spec:
      terminationGracePeriodSeconds: 20
      containers:
        - name: lighttpd
          command: [lighttpd, -D, -f, /config/lighttpd.conf]
          # It drains on SIGINT, and cuts its requests on SIGTERM.
          lifecycle:
            preStop: { exec: { command: [sh, -c, "sleep 3; kill -INT 1; while kill -0 1; do sleep 1; done"] } }
---
# It closes idle connections as it stops, under any request that is just being written. With none kept, there is no such race.
kind: ConfigMap
metadata: { name: site }
data: { more.conf: "server.max-keep-alive-requests = 0" }
