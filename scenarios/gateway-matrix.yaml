# yaml-language-server: $schema=../schema/scenario.schema.json
formatVersion: 1
name: gateway-matrix
about: The variants of shutdown-matrix, rolled out behind Traefik.
disruptions: [rollout]
repeat: 2
defaults: { replicas: 2, grace: 8s }
traffic:
  streams:
    - { via: gateway, connection: fresh }
    - { via: gateway, connection: keep-alive }

# A gateway lets go of a stopping pod, whatever its clients' connections do. So SIGKILL may find no request to cut.
variants:
  - name: exit-at-once
    extends: shutdown-matrix.yaml#exit-at-once
    expect: { verdict: fail, because: [cut-in-flight] }

  - name: no-handler
    extends: shutdown-matrix.yaml#no-handler
    expect: { verdict: fail, because: [signal-ignored, sigkill] }

  - name: shell-pid1
    extends: shutdown-matrix.yaml#shell-pid1
    expect: { verdict: fail, because: [signal-ignored, sigkill] }

  - name: npm-start
    extends: shutdown-matrix.yaml#npm-start
    expect: { verdict: fail, because: [signal-ignored, cut-in-flight] }

  - name: init-no-handler
    extends: shutdown-matrix.yaml#init-no-handler
    expect: { verdict: fail, because: [cut-in-flight] }

  - name: close-only
    extends: shutdown-matrix.yaml#close-only
    expect: { verdict: fail, because: [sigkill] }

  - name: close-with-prestop
    extends: shutdown-matrix.yaml#close-with-prestop
    expect: any

  - name: prestop-exceeds-grace
    extends: shutdown-matrix.yaml#prestop-exceeds-grace
    expect: { verdict: fail, because: [sigkill] }

  - name: prestop-missing-binary
    extends: shutdown-matrix.yaml#prestop-missing-binary
    expect: { verdict: fail, because: [hook-failed] }

  - name: grace-too-short
    extends: shutdown-matrix.yaml#grace-too-short
    expect: { verdict: fail, because: [sigkill] }

  - name: graceful
    extends: shutdown-matrix.yaml#graceful
