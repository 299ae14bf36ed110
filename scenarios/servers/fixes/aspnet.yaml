spec:
  template:
    spec:
      terminationGracePeriodSeconds: 46
      containers:
        - name: app
          lifecycle:
            preStop: { exec: { command: [sh, -c, "sleep 5; touch /tmp/stopping; sleep 6"] } }
