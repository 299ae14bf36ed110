spec:
  template:
    spec:
      terminationGracePeriodSeconds: 40
      containers:
        - name: app
          lifecycle:
            preStop: { sleep: { seconds: 5 } }
