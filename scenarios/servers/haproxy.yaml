# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: haproxy
about: HAProxy 3.0 from Debian 13, in an image with no STOPSIGNAL.
workload: { manifests: [manifests/haproxy.yaml] }
repeat: 1
traffic:
  routeLag: 2s
  requests: [{ path: / }, { path: /slow, slow: true }]

variants:
  - name: plain
    about: SIGTERM is HAProxy's hard stop, which cuts every open request.
    expect: { verdict: fail, because: [cut-in-flight, routed-after-close] }

  - name: fixed
    about: A hook waits and then sends SIGUSR1, and idle connections get one more answer.
    patches: [fixes/haproxy.yaml]
