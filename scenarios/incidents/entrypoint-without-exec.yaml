# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/apache/superset/issues/41172
formatVersion: 1
name: entrypoint-without-exec
about: Pods always take their whole grace period to go, exit with 137, and never log that they are shutting down.
repeat: 1
defaults: { replicas: 2, grace: 8s }

variants:
  - name: broken
    about: The shell that started the server stays PID 1, and keeps SIGTERM to itself.
    extends: shutdown-matrix#shell-pid1
    expect: { verdict: fail, because: [signal-ignored, sigkill, killed] }

  - name: fixed
    about: With exec, the server takes the shell's place and gets the signal.
    set: { pid1: shell-exec, grace: 30s }
