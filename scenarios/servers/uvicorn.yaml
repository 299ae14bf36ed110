# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: uvicorn
about: uvicorn 0.32 with FastAPI, from Debian 13.
workload: { manifests: [manifests/uvicorn.yaml] }
repeat: 1
traffic:
  routeLag: 2s
  requests: [{ path: / }, { path: /slow, slow: true }]

variants:
  - name: plain
    about: On SIGTERM it stops listening at once, while requests are still routed to it.
    expect: { verdict: fail, because: [routed-after-close] }

  - name: fixed
    about: A hook waits, and then has the app tell kept-alive clients to leave.
    patches: [fixes/uvicorn.yaml]
