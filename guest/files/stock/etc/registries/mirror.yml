# This listens on loopback, where the engines can reach it and the nodes cannot.
version: 0.1
http: { addr: "127.0.0.1:5000" }
storage:
  filesystem: { rootdirectory: /var/lib/registries/mirror }
