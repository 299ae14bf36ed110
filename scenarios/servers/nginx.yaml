# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: nginx
about: nginx 1.26 from Debian 13, in an image with no STOPSIGNAL.
workload: { manifests: [manifests/nginx.yaml] }
repeat: 1
traffic:
  routeLag: 2s
  requests: [{ path: / }, { path: /slow, slow: true }]

variants:
  - name: plain
    about: SIGTERM is nginx's fast stop, which cuts every open request.
    expect: { verdict: fail, because: [cut-in-flight, routed-after-close] }

  - name: fixed
    about: A hook waits and then sends SIGQUIT, and kept-alive connections are renewed.
    patches: [fixes/nginx.yaml]
