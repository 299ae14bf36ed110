spec:
  template:
    spec:
      containers:
        - name: app
          lifecycle:
            preStop: { exec: { command: [sh, -c, "sleep 5; kill -QUIT 1; while kill -0 1; do sleep 1; done"] } }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: web }
data:
  more-stopping.conf: |
    keepalive_time 2s;
