# Debian's lighttpd under a shell that keeps SIGTERM to itself. It has no page until its install hook has written one.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: pages }
spec: { accessModes: [ReadWriteOnce], storageClassName: gp3, resources: { requests: { storage: 1Gi } } }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: site }
data:
  lighttpd.conf: |
    server.port = 8080
    server.document-root = "/pages"
    server.upload-dirs = ("/tmp")
    index-file.names = ("index.html")
    server.modules += ("mod_alias", "mod_cgi")
    alias.url = ("/slow" => "/config/slow.sh")
    cgi.assign = (".sh" => "/bin/sh")
    include "/config/more.conf"
  slow.sh: |
    /bin/sleep 3
    printf 'Content-Type: text/plain\n\nslow\n'
  more.conf: ""
---
apiVersion: batch/v1
kind: Job
metadata:
  name: publish
  annotations: { helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "5" }
spec:
  template:
    spec:
      restartPolicy: Never
      securityContext: { runAsUser: 1000 }
      containers:
        - name: write
          image: localhost/debian-servers:test
          command: [mv, /pages/draft.html, /pages/index.html]
          volumeMounts: [{ name: pages, mountPath: /pages }]
      volumes: [{ name: pages, persistentVolumeClaim: { claimName: pages } }]
  backoffLimit: 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: write
  annotations: { helm.sh/hook: pre-install, helm.sh/hook-weight: "-1" }
spec:
  template:
    spec:
      restartPolicy: Never
      securityContext: { runAsUser: 1000 }
      containers:
        - name: write
          image: localhost/debian-servers:test
          command: [sh, -c, "echo hello > /pages/draft.html"]
          volumeMounts: [{ name: pages, mountPath: /pages }]
      volumes: [{ name: pages, persistentVolumeClaim: { claimName: pages } }]
---
apiVersion: v1
kind: Pod
metadata: { name: site-test, annotations: { helm.sh/hook: test } }
spec: { containers: [{ name: test, image: localhost/debian-servers:test, command: ["false"] }] }
---
apiVersion: v1
kind: Service
metadata: { name: site }
spec: { selector: { app: site }, ports: [{ port: 80, targetPort: 8080 }] }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: site }
spec:
  replicas: 2
  selector: { matchLabels: { app: site } }
  template:
    metadata: { labels: { app: site } }
    spec:
      terminationGracePeriodSeconds: 6
      securityContext: { runAsUser: 1000 }
      initContainers: [{ name: prepare, image: localhost/debian-servers:test, command: ["true"] }]
      containers:
        - name: lighttpd
          image: localhost/debian-servers:test
          imagePullPolicy: Always
          command: [sh, -c, "lighttpd -D -f /config/lighttpd.conf; echo stopped"]
          readinessProbe: { httpGet: { path: /, port: 8080 }, periodSeconds: 2, timeoutSeconds: 10 }
          volumeMounts: [{ name: config, mountPath: /config }, { name: pages, mountPath: /pages }]
      volumes:
        - { name: config, configMap: { name: site } }
        - { name: pages, persistentVolumeClaim: { claimName: pages } }
