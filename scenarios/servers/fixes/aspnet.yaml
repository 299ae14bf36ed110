spec:
  template:
    spec:
      terminationGracePeriodSeconds: 43
      containers:
        - name: app
          lifecycle:
            preStop: { exec: { command: [sh, -c, "sleep 5; touch /tmp/stopping; sleep 3"] } }
