# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/kubernetes-sigs/aws-load-balancer-controller/issues/2366
formatVersion: 1
name: cloud-balancer-lag
about: There is a preStop sleep, yet the cloud balancer counts 502s and 504s for over ten seconds of each deploy.
repeat: 1
traffic: { routeLag: 17s }
defaults: { replicas: 2, onSignal: finish }

variants:
  - name: broken
    about: Five seconds are enough for kube-proxy. This balancer needs 17, and by then the pod is gone.
    set: { preStop: { sleep: 5s }, grace: 30s }
    expect: { verdict: fail, because: [routed-after-close] }

  - name: fixed
    about: The hook covers the balancer's lag, and the grace period has grown by as much.
    set: { preStop: { sleep: 20s }, grace: 45s }
