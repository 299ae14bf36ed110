# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: puma
about: Puma 6.6 from Debian 13, in single mode.
workload: { manifests: [manifests/puma.yaml] }
repeat: 1
traffic:
  routeLag: 2s
  requests: [{ path: / }, { path: /slow, slow: true }]

variants:
  - name: plain
    about: On SIGTERM it stops accepting at once, while requests are still routed to it.
    expect: { verdict: fail, because: [routed-after-close] }

  - name: fixed
    about: A hook waits, and no connection is kept alive.
    patches: [fixes/puma.yaml]
