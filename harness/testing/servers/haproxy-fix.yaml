# SIGUSR1 is its soft stop. The hook then holds SIGTERM back for longer than that takes, and is killed with the server.
# With --context, only a listener that closed well before the exit tells that from a hook that failed. Kept-alive
# connections are spread at random, so the hook sends a slow request of its own: every pod then has one to finish.
spec:
  template:
    spec:
      containers:
        - name: haproxy
          lifecycle:
            preStop:
              exec:
                command:
                  - bash
                  - -c
                  - |
                    sleep 3
                    exec 3<>/dev/tcp/127.0.0.1/8080
                    printf 'GET /export HTTP/1.1\r\nHost: shop.example\r\n\r\n' >&3
                    sleep 0.2
                    kill -USR1 1
                    sleep 20
