# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: grpc
about: Unary calls to a server on @grpc/grpc-js.
traffic: { protocol: grpc }
defaults: { grace: 8s }

variants:
  - name: exit-at-once
    about: Exiting on SIGTERM leaves every call in progress with no status.
    set: { onSignal: exit }
    expect: { verdict: fail, because: [cut-in-flight] }

  - name: grace-too-short
    about: tryShutdown() waits for the calls in progress, and SIGKILL does not.
    set: { onSignal: close, grace: 2s }
    expect: { verdict: fail, because: [sigkill, killed] }

  - name: graceful
    about: A hook outlasts the routes, and tryShutdown() sends GOAWAY and finishes every call.
    set: { onSignal: close, preStop: 6s, grace: 30s }
