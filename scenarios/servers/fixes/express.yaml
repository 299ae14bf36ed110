spec:
  template:
    spec:
      containers:
        - name: app
          lifecycle:
            preStop: { sleep: { seconds: 5 } }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: web }
data:
  server.js: |
    const app = require("/app/node_modules/express")();
    app.get("/", (request, response) => response.send("ok\n"));
    app.get("/slow", (request, response) => setTimeout(() => response.send("ok\n"), 3000));
    const server = app.listen(8080);

    let stopping = false;
    server.prependListener("request", (request, response) => stopping && response.setHeader("connection", "close"));
    process.on("SIGTERM", () => { stopping = true; setTimeout(() => server.close(() => process.exit(0)), 6000); });
