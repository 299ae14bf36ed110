# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/kubernetes/kubernetes/issues/66811
formatVersion: 1
name: budget-blocks-drain
about: A node upgrade hangs, and `kubectl drain` repeats that an eviction would violate a disruption budget.
repeat: 1
disruptions: [drain]
defaults: { replicas: 2, grace: 30s, preStop: { sleep: 3s } }

variants:
  - name: broken
    about: The budget asks for as many pods as there are, so none may ever be evicted.
    set: { budget: { minAvailable: 2 } }
    expect: { verdict: fail, because: [drain-blocked] }

  - name: fixed
    about: A budget that lets one pod go at a time.
    set: { budget: { maxUnavailable: 1 } }
