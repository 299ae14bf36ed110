# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: aspnet
about: ASP.NET Core 10 with Kestrel. The program is in apps/aspnet.
workload: { manifests: [manifests/aspnet.yaml] }
repeat: 1
traffic:
  routeLag: 2s
  requests: [{ path: /work }, { path: "/work?ms=3000", slow: true }]

variants:
  - name: plain
    about: On SIGTERM it stops listening at once, while requests are still routed to it.
    expect: { verdict: fail, because: [routed-after-close] }

  - name: fixed
    about: A hook waits, and then has the app tell kept-alive clients to leave.
    patches: [fixes/aspnet.yaml]
