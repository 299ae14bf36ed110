# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: express
about: Express 5.3 on Node.js, as PID 1.
workload: { manifests: [manifests/express.yaml] }
repeat: 1
traffic:
  routeLag: 2s
  requests: [{ path: / }, { path: /slow, slow: true }]

variants:
  - name: plain
    about: With no handler, PID 1 ignores SIGTERM, and SIGKILL cuts what is open 30 s later.
    expect: { verdict: fail, because: [signal-ignored] }

  - name: fixed
    about: A hook waits. The server tells kept-alive clients to leave, and then closes.
    patches: [fixes/express.yaml]
