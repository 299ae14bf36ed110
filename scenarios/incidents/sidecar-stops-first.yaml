# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/istio/istio/issues/47718
formatVersion: 1
name: sidecar-stops-first
about: The app logs a clean drain, yet its callers get resets from the moment that the pod is deleted.
repeat: 1
defaults: { replicas: 2, grace: 30s, preStop: { sleep: 3s } }

variants:
  - name: broken
    about: The kubelet stops both containers at once, and the proxy is gone before the server has begun to drain.
    set: { sidecar: container }
    expect: { verdict: fail, because: [sidecar-stopped-first, cut-in-flight] }

  - name: fixed
    about: A native sidecar is stopped only after the server has exited.
    set: { sidecar: native }
