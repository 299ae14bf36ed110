# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/traefik/traefik/issues/13287
formatVersion: 1
name: gateway-uses-stopping-pods
about: After a move from ingress-nginx to Traefik, every deploy gives 502s, however long the preStop hook is.
repeat: 1
traffic:
  # The connections that Traefik has pooled carry the first few requests after the listener has closed.
  rate: 20
  streams: [{ via: gateway, connection: fresh }]
defaults: { replicas: 2, grace: 30s, onSignal: finish, preStop: { sleep: 6s } }

variants:
  - name: broken
    about: Traefik 3.7.1's NGINX provider sends to a stopping pod for as long as it passes its readiness probe.
    set: { gatewayRoute: ingress-nginx }
    expect: { verdict: fail, because: [routed-after-close] }

  - name: fixed
    about: Its own Ingress provider lets go of a pod as soon as it is deleted, as the NGINX one does from 3.7.5 on.
    set: { gatewayRoute: ingress }
