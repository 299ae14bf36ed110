# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/vercel/next.js/issues/54522
formatVersion: 1
name: long-response-cut
about: Since a preStop was added, deploys lose only the slow requests, such as exports and streamed pages.
repeat: 1
traffic:
  slowRequest: 12s
  streams: [{ via: service, connection: fresh }, { via: ingress, connection: fresh }]
defaults: { replicas: 2, preStop: { sleep: 4s } }

variants:
  - name: broken
    about: Short requests end during the hook. The handler then exits, with the long ones still open.
    set: { onSignal: exit, grace: 30s }
    expect: { verdict: fail, because: [cut-in-flight] }

  - name: fixed
    about: The server finishes every request, and the grace period covers the hook and the longest one.
    set: { onSignal: drain, grace: 20s }
