# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/fastify/fastify/issues/1714
formatVersion: 1
name: rejects-while-closing
about: During deploys, clients get quick 503s that come from the app itself.
repeat: 1
traffic: { routeLag: 1s }
defaults: { replicas: 2, grace: 30s }

variants:
  - name: broken
    about: Once it is closing, the server turns down the requests that are still routed to it.
    set: { onSignal: reject }
    expect: { verdict: fail, because: [error-while-stopping] }

  - name: fixed
    about: It serves as usual until its routes and its connections have gone.
    set: { onSignal: drain, lameDuck: 5s }
