spec:
  template:
    spec:
      containers:
        - name: app
          lifecycle:
            preStop:
              {
                exec:
                  {
                    command:
                      [
                        sh,
                        -c,
                        "sleep 5; touch /tmp/stopping; sleep 6; kill -WINCH 1; while kill -0 1; do sleep 1; done",
                      ],
                  },
              }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: web }
data:
  more-stopping.conf: |
    SetEnvIfExpr "-f '/tmp/stopping'" nokeepalive
