# yaml-language-server: $schema=../schema/scenario.schema.json
formatVersion: 1
name: gateway-restart
about: The app is untouched, and Traefik's own pod is replaced under requests that take up to 15 s.
disruptions: [gateway-restart]
repeat: 2
traffic:
  slowRequest: 15s
  streams:
    - { via: gateway, connection: fresh }
    - { via: gateway, connection: keep-alive }

variants:
  - name: broken
    about: By default Traefik stops listening at SIGTERM, and cuts what is still open 10 s later.
    expect: { verdict: fail, because: [gateway-restarted] }

  - name: fixed
    about: It listens until its routes have gone, ends its kept-alive connections, and finishes every request.
    set:
      traefik: { requestAcceptGraceTimeout: 10s, keepAliveMaxTime: 3s, graceTimeOut: 20s }
