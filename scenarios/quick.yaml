# yaml-language-server: $schema=../schema/scenario.schema.json
formatVersion: 1
name: quick
about: Three variants of shutdown-matrix, rolled out once.
workload: { app: node }
disruptions: [rollout]
repeat: 1
defaults: { replicas: 2, grace: 8s }

variants:
  - name: exit-at-once
    about: Exiting on SIGTERM cuts every request in flight.
    extends: shutdown-matrix.yaml#exit-at-once
    expect:
      default: { verdict: fail, because: [cut-in-flight] }
      power-cut: { verdict: fail, because: [node-unreachable] }
      gateway-restart: any

  - name: shell-pid1
    about: "`sh -c` keeps SIGTERM to itself, so the server runs on until SIGKILL."
    extends: shutdown-matrix.yaml#shell-pid1
    expect:
      default: { verdict: fail, because: [signal-ignored, sigkill, killed] }
      power-cut: { verdict: fail, because: [node-unreachable] }
      gateway-restart: any

  - name: graceful
    about: A hook, a full drain and enough grace lose nothing.
    extends: shutdown-matrix.yaml#graceful
    expect:
      force-delete: { verdict: fail, because: [sigkill, killed] }
      poweroff: any
      power-cut: { verdict: fail, because: [node-unreachable] }
      gateway-restart: any
