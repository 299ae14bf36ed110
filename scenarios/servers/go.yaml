# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: go
about: Go 1.26's net/http. The two programs are in apps/servers/go.
workload: { manifests: [manifests/go.yaml] }
repeat: 1
traffic:
  routeLag: 2s
  requests: [{ path: / }, { path: /slow, slow: true }]

variants:
  - name: plain
    about: With only ListenAndServe, SIGTERM ends the program, and cuts every open request.
    expect: { verdict: fail, because: [cut-in-flight, routed-after-close] }

  - name: fixed
    about: A hook waits. The program tells kept-alive clients to leave, and then calls Shutdown.
    patches: [fixes/go.yaml]
