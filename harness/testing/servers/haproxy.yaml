# Debian's HAProxy, as a chart would render it. SIGTERM is its hard stop, which cuts every request in flight.
apiVersion: v1
kind: Secret
metadata: { name: edge, namespace: shop }
stringData: { token: marker-in-a-secret }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: edge, namespace: shop }
data:
  haproxy.cfg: |
    global
      maxconn 500
      nbthread 1
    defaults
      mode http
      option idle-close-on-response
      timeout client 60s
      timeout connect 5s
      timeout server 60s
      timeout tarpit 3s
    frontend shop
      bind :8080
      http-request return status 200 if { path /ready }
      http-request return status 404 unless { hdr(host) shop.example }
      http-request tarpit deny_status 200 if { path /export }
      http-request return status 200 content-type text/plain string ok
---
apiVersion: v1
kind: Service
metadata: { name: edge, namespace: shop }
spec:
  type: NodePort
  selector: { app: edge }
  ports:
    - { name: metrics, port: 9101 }
    - { name: http, port: 80, targetPort: http, nodePort: 30080 }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: edge, namespace: shop }
spec:
  rules:
    - host: shop.example
      http:
        paths: [{ path: /, pathType: Prefix, backend: { service: { name: edge, port: { name: http } } } }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: edge }
rules: []
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: edge, namespace: shop }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: edge }
  minReplicas: 2
  maxReplicas: 10
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: edge, namespace: shop }
spec:
  selector: { matchLabels: { app: edge } }
  template:
    metadata: { labels: { app: edge } }
    spec:
      securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: haproxy
          image: localhost/debian-servers:test
          command: [haproxy, -W, -db, -f, /config/haproxy.cfg]
          env: [{ name: TOKEN, valueFrom: { secretKeyRef: { name: edge, key: token } } }]
          ports: [{ name: http, containerPort: 8080 }]
          readinessProbe: { httpGet: { path: /ready, port: http }, periodSeconds: 2, timeoutSeconds: 10 }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: config, mountPath: /config }]
      volumes: [{ name: config, configMap: { name: edge } }]
