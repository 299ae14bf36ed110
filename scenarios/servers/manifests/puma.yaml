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
          image: localhost/drainlab/servers/puma:1
          command: [puma, -C, /config/puma.rb]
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
  puma.rb: |
    threads 16, 16
    port 8080
    rackup "/config/config.ru"
  config.ru: |
    run(lambda do |env|
      sleep 3 if env["PATH_INFO"] == "/slow"
      [200, {}, ["ok\n"]]
    end)
