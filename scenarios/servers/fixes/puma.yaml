spec:
  template:
    spec:
      containers:
        - name: app
          lifecycle:
            preStop: { sleep: { seconds: 5 } }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: web }
data:
  puma.rb: |
    threads 16, 16
    port 8080
    rackup "/config/config.ru"
    enable_keep_alives false
