spec:
  template:
    spec:
      containers:
        - name: app
          env: [{ name: NODE_OPTIONS, value: --require=/config/stopping.cjs }]
          volumeMounts: [{ name: config, mountPath: /config }]
          lifecycle:
            preStop: { exec: { command: [sh, -c, "sleep 5; touch /tmp/stopping; sleep 6"] } }
      volumes: [{ name: config, configMap: { name: web } }]
---
apiVersion: v1
kind: ConfigMap
metadata: { name: web }
data:
  stopping.cjs: |
    require("node:diagnostics_channel").subscribe("http.server.request.start", ({ response }) => {
      if (require("node:fs").existsSync("/tmp/stopping")) response.setHeader("connection", "close");
    });
