# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: grpc-streams
about: A server-streaming call that never ends by itself, on @grpc/grpc-js.
traffic: { protocol: grpc, grpcMethod: drainlab.Sample/Follow }
defaults: { grace: 8s, preStop: 3s }

variants:
  - name: prestop-only
    about: No hook moves a stream, so exiting after one still cuts them all.
    set: { onSignal: exit }
    expect: { verdict: fail, because: [cut-in-flight] }

  - name: try-shutdown-only
    about: tryShutdown() waits for every stream, so they hold the pod until SIGKILL.
    set: { onSignal: close }
    expect: { verdict: fail, because: [stream-held-pod, killed] }

  - name: ends-with-unavailable
    about: Each stream gets an error status, which its client sees as a failure.
    set: { onSignal: reject }
    expect: { verdict: fail, because: [error-while-stopping] }

  - name: graceful
    about: It stops gracefully, and ends each stream with OK.
    set: { onSignal: drain, grace: 30s }
