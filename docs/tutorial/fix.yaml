spec:
  template:
    spec:
      terminationGracePeriodSeconds: 20
      containers:
        - name: app
          command: ["node", "/app/server.js"]
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
