# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: next
about: Next.js 16.5, as its standalone server. The app is in apps/servers/next.
workload: { manifests: [manifests/next.yaml] }
repeat: 1
traffic:
  routeLag: 2s
  requests: [{ path: /api/quick }, { path: /api/slow, slow: true }]

variants:
  - name: plain
    about: On SIGTERM it stops listening at once. A busy kept-alive connection can keep it running until SIGKILL.
    expect: { verdict: fail, because: [routed-after-close] }

  - name: fixed
    about: A hook waits, and then has the server tell kept-alive clients to leave.
    patches: [fixes/next.yaml]
