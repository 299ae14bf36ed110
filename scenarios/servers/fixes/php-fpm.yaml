spec:
  template:
    spec:
      containers:
        - name: nginx
          lifecycle:
            preStop: { exec: { command: [sh, -c, "sleep 5; kill -QUIT 1; while kill -0 1; do sleep 1; done"] } }
        - name: php
          lifecycle:
            preStop: { exec: { command: [sh, -c, "sleep 10; kill -QUIT 1; while kill -0 1; do sleep 1; done"] } }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: web }
data:
  more-stopping.conf: |
    keepalive_time 2s;
  php-fpm.conf: |
    [global]
    error_log = /tmp/php-fpm.log
    process_control_timeout = 15s
    [www]
    listen = 127.0.0.1:9000
    pm = static
    pm.max_children = 12
