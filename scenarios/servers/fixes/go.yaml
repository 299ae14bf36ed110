spec:
  template:
    spec:
      containers:
        - name: app
          command: [/app/fixed]
          lifecycle:
            preStop: { sleep: { seconds: 5 } }
