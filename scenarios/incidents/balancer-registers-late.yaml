# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/kubernetes-sigs/aws-load-balancer-controller/issues/1124
formatVersion: 1
name: balancer-registers-late
about: The rollout is green and every pod is Ready, but the balancer has no target and answers 503.
repeat: 1
traffic: { registerLag: 10s }
defaults: { replicas: 2, grace: 30s, preStop: { sleep: 5s } }

variants:
  - name: broken
    about: The old pods leave the endpoints as soon as the new ones are Ready, which no hook delays.
    patches:
      - spec: { strategy: { rollingUpdate: { maxSurge: 100% } } }
    expect: { verdict: fail, because: [not-registered-yet] }

  - name: fixed
    about: minReadySeconds keeps the old pods until the new ones are in use. In production, a readiness gate waits for the balancer itself.
    extends: broken
    patches:
      - spec: { minReadySeconds: 13 }
