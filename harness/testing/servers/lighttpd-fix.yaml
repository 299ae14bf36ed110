spec:
  template:
    spec:
      containers:
        - name: lighttpd
          command: [lighttpd, -D, -f, /config/lighttpd.conf]
          lifecycle: { preStop: { sleep: { seconds: 3 } } }
---
# It closes idle connections as it stops, under any request that is just being written. With none kept, there is no such race.
kind: ConfigMap
metadata: { name: site }
data: { more.conf: "server.max-keep-alive-requests = 0" }
