# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: websocket
about: WebSockets to a server on ws.
traffic: { protocol: websocket }
defaults: { grace: 8s, preStop: 3s }

variants:
  - name: prestop-only
    about: No hook moves a WebSocket, so exiting after one ends them all with no close frame.
    set: { onSignal: exit }
    expect: { verdict: fail, because: [cut-in-flight] }

  - name: close-only
    about: The HTTP server's close() leaves WebSockets open, so they hold the pod until SIGKILL.
    set: { onSignal: close }
    expect: { verdict: fail, because: [stream-held-pod, killed] }

  - name: closes-with-1011
    about: That code tells each client that the server has failed.
    set: { onSignal: reject }
    expect: { verdict: fail, because: [error-while-stopping] }

  - name: graceful
    about: It stops listening, and closes each WebSocket with 1001.
    set: { onSignal: drain, grace: 30s }
