# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/traefik/traefik-helm-chart/issues/540
formatVersion: 1
name: one-replica-drain
about: Deploys are clean, but every node upgrade takes the service down for a few seconds.
repeat: 1
disruptions: [drain]
defaults: { grace: 30s, preStop: { sleep: 3s } }

variants:
  - name: broken
    about: A drain has no surge. It evicts the only pod, and only then is another one made.
    set: { replicas: 1 }
    expect: { verdict: fail, because: [no-ready-endpoint] }

  - name: fixed
    about: A second replica serves meanwhile, and a budget keeps both from going at once.
    set: { replicas: 2, budget: { minAvailable: 1 } }
