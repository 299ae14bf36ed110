# One Deployment for any server of the `web-servers` image, with a hook that sleeps. A variant sets its command.
apiVersion: v1
kind: ConfigMap
metadata: { name: web }
data:
  nginx.conf: |
    daemon off;
    pid /tmp/nginx.pid;
    events {}
    http {
      access_log off;
      client_body_temp_path /tmp/body;
      proxy_temp_path /tmp/proxy;
      fastcgi_temp_path /tmp/fastcgi;
      scgi_temp_path /tmp/scgi;
      uwsgi_temp_path /tmp/uwsgi;
      server {
        listen 8080;
        location / { return 200 "ok\n"; }
      }
    }
  apps.py: |
    import asyncio

    def wsgi(environ, start):
        start("200 OK", [("Content-Length", "3")])
        return [b"ok\n"]

    async def asgi(scope, receive, send):
        if scope["path"] == "/slow":
            await asyncio.sleep(2)
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"3")]})
        await send({"type": "http.response.body", "body": b"ok\n"})
  rows.py: |
    # HTTP/1.0, so no answer has a length. SIGTERM ends it at once.
    import os, signal, time
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    class Rows(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            for row in range(16 if self.path == "/slow" else 0):
                self.wfile.write(b"row %02d of the export\n" % row)
                time.sleep(0.5)

        def log_message(*_):
            pass

    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    ThreadingHTTPServer(("", 8080), Rows).serve_forever()
---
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
          image: localhost/web-servers:sigterm
          workingDir: /config
          ports: [{ name: http, containerPort: 8080 }]
          readinessProbe: { httpGet: { path: /, port: http }, periodSeconds: 2, timeoutSeconds: 10 }
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
          volumeMounts: [{ name: config, mountPath: /config }]
      volumes: [{ name: config, configMap: { name: web } }]
