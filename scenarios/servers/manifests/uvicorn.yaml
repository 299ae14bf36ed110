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
          image: localhost/drainlab/servers/uvicorn:1
          command: [uvicorn, --host=0.0.0.0, --port=8080, --no-access-log, --app-dir=/config, "app:app"]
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
  app.py: |
    import asyncio
    from fastapi import FastAPI

    app = FastAPI()

    @app.get("/")
    async def quick():
        return "ok"

    @app.get("/slow")
    async def slow():
        await asyncio.sleep(3)
        return "ok"
