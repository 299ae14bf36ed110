# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/linkerd/linkerd2/issues/6723
formatVersion: 1
name: distroless-hook
about: The 502s came back with a smaller base image, along with FailedPreStopHook events.
repeat: 1
traffic: { routeLag: 2s }
defaults: { replicas: 2, grace: 30s }

variants:
  - name: broken
    about: The image lacks the hook's program, so SIGTERM comes with no wait.
    extends: shutdown-matrix#prestop-missing-binary
    set: { onSignal: finish }
    expect: { verdict: fail, because: [hook-failed, routed-after-close] }

  - name: fixed
    about: The kubelet carries out the native sleep action itself.
    extends: broken
    set: { preStop: { sleep: 5s } }
