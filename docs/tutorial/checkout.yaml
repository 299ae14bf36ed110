apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
spec:
  replicas: 2
  selector:
    matchLabels: { app: checkout }
  template:
    metadata:
      labels: { app: checkout }
    spec:
      terminationGracePeriodSeconds: 15
      containers:
        - name: app
          image: docker.io/library/node:24-trixie-slim
          command: ["sh", "-c", "node /app/server.js"]
          ports:
            - { name: http, containerPort: 8080 }
          readinessProbe:
            httpGet: { path: /, port: http }
            periodSeconds: 2
            timeoutSeconds: 5
          volumeMounts:
            - { name: code, mountPath: /app }
      volumes:
        - name: code
          configMap: { name: checkout }
---
apiVersion: v1
kind: Service
metadata:
  name: checkout
spec:
  selector: { app: checkout }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: checkout
data:
  server.js: |
    let isStopping = false;

    const server = require("node:http").createServer((request, response) => {
      // Each request takes 200 ms of work.
      request.resume().on("end", () => setTimeout(answer, 200, response));
    });

    function answer(response) {
      if (isStopping) response.setHeader("Connection", "close");
      response.end("ok\n");
    }

    // Tell keep-alive clients to leave, give them 3 s, and then finish what is left.
    process.on("SIGTERM", () => {
      isStopping = true;
      setTimeout(() => server.close(), 3000);
    });

    server.listen(8080);
