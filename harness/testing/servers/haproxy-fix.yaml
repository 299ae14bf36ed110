# SIGUSR1 is its soft stop. The hook then holds SIGTERM back for longer than that takes.
spec:
  template:
    spec:
      containers:
        - name: haproxy
          lifecycle: { preStop: { exec: { command: [sh, -c, "sleep 3; kill -USR1 1; sleep 20"] } } }
