# yaml-language-server: $schema=../schema/scenario.schema.json
formatVersion: 1
name: shutdown-matrix
about: One Node server, stopped in eleven ways.
workload: { app: node }
disruptions: [rollout, drain, poweroff]
repeat: 2
defaults: { replicas: 2, grace: 8s, pid1: node, onSignal: drain, preStop: none }

# A power cut sends no signal and runs no hook, so under it every variant fails for the same reason.
# A gateway's restart stops none of these pods, and whether it loses a request this short is a matter of luck.
variants:
  - name: exit-at-once
    about: Exiting on SIGTERM cuts every request in flight, while new ones are still on their way.
    set: { onSignal: exit }
    expect:
      default: { verdict: fail, because: [cut-in-flight] }
      power-cut: { verdict: fail, because: [node-unreachable] }
      gateway-restart: any

  - name: no-handler
    about: As PID 1, Node ignores a SIGTERM that it has no handler for, and serves on until SIGKILL.
    set: { onSignal: none }
    expect:
      default: { verdict: fail, because: [signal-ignored, sigkill, killed] }
      power-cut: { verdict: fail, because: [node-unreachable] }
      gateway-restart: any

  - name: shell-pid1
    about: A correct server is no use under `sh -c`, which keeps SIGTERM to itself.
    set: { pid1: shell }
    expect:
      default: { verdict: fail, because: [signal-ignored, sigkill, killed] }
      power-cut: { verdict: fail, because: [node-unreachable] }
      gateway-restart: any

  - name: npm-start
    about: npm passes SIGTERM to its shell and exits, which ends the container with the server still at work.
    set: { pid1: npm }
    expect:
      default: { verdict: fail, because: [signal-ignored, cut-in-flight] }
      power-cut: { verdict: fail, because: [node-unreachable] }
      gateway-restart: any

  - name: init-no-handler
    about: Once the server is not PID 1, a SIGTERM that it has no handler for kills it on the spot.
    set: { pid1: init, onSignal: none }
    expect:
      default: { verdict: fail, because: [cut-in-flight] }
      power-cut: { verdict: fail, because: [node-unreachable] }
      gateway-restart: any

  - name: close-only
    about: close() refuses connections that are still routed here, and never ends a busy kept-alive one.
    set: { onSignal: close }
    # After a delete, routes can go before the next request comes. In a node shutdown they stay for seconds.
    expect:
      default: { verdict: fail, because: [sigkill] }
      poweroff: { verdict: fail, because: [sigkill, routed-after-close] }
      power-cut: { verdict: fail, because: [node-unreachable] }
      gateway-restart: any

  - name: close-with-prestop
    about: The textbook fix saves new connections, but no hook moves one that is already open.
    set: { onSignal: close, preStop: 3s }
    expect: any

  - name: prestop-exceeds-grace
    about: The hook spends the whole grace period, and leaves the server 2 s to drain.
    set: { preStop: 15s, grace: 5s }
    expect:
      default: { verdict: fail, because: [sigkill] }
      power-cut: { verdict: fail, because: [node-unreachable] }
      gateway-restart: any

  - name: prestop-missing-binary
    about: A hook whose program is not in the image fails at once, so a server that counts on it gets no warning.
    set: { onSignal: exit, preStop: { exec: [/opt/bin/wait-for-drain] } }
    expect:
      default: { verdict: fail, because: [hook-failed] }
      power-cut: { verdict: fail, because: [node-unreachable] }
      gateway-restart: any

  - name: grace-too-short
    about: The server drains correctly, but its longest requests outlast the grace period.
    set: { grace: 2s }
    expect:
      default: { verdict: fail, because: [sigkill] }
      power-cut: { verdict: fail, because: [node-unreachable] }
      gateway-restart: any

  - name: graceful
    about: "Waits for its routes to go, ends its own connections with `Connection: close`, and finishes every request."
    set: { preStop: 3s, grace: 30s }
    disruptions: [rollout, drain, poweroff, drain+poweroff]
    expect:
      # A force delete waits for neither the hook nor the grace period.
      force-delete: { verdict: fail, because: [sigkill, killed] }
      # No setting of a pod keeps requests away from it while its node shuts down. Draining first does.
      poweroff: any
      power-cut: { verdict: fail, because: [node-unreachable] }
      gateway-restart: any
