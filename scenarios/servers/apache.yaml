# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: apache
about: Apache httpd 2.4 from Debian 13, in an image with no STOPSIGNAL.
workload: { manifests: [manifests/apache.yaml] }
repeat: 1
traffic:
  routeLag: 2s
  requests: [{ path: / }, { path: /slow, slow: true }]

variants:
  - name: plain
    about: SIGTERM stops Apache at once, and cuts every open request.
    expect: { verdict: fail, because: [cut-in-flight, routed-after-close] }

  - name: fixed
    about: A hook waits, turns keep-alive off, and then sends SIGWINCH.
    patches: [fixes/apache.yaml]
