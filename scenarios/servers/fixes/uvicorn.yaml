spec:
  template:
    spec:
      containers:
        - name: app
          lifecycle:
            preStop: { exec: { command: [sh, -c, "sleep 5; touch /tmp/stopping; sleep 6"] } }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: web }
data:
  app.py: |
    import asyncio
    import os
    from fastapi import FastAPI

    app = FastAPI()

    @app.get("/")
    async def quick():
        return "ok"

    @app.get("/slow")
    async def slow():
        await asyncio.sleep(3)
        return "ok"

    @app.middleware("http")
    async def close_when_stopping(request, call_next):
        response = await call_next(request)
        if os.path.exists("/tmp/stopping"):
            response.headers["Connection"] = "close"
        return response
