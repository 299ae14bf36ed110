# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/zalando/skipper/issues/652
formatVersion: 1
name: router-lag
about: Every deploy sets off a burst of 502s at the router for about three seconds, and the app logs nothing.
repeat: 1
traffic: { routeLag: 3s }
defaults: { replicas: 2, grace: 30s, onSignal: finish }

variants:
  - name: broken
    about: The server stops listening at SIGTERM, while the router sends to it for 3 s more.
    expect: { verdict: fail, because: [routed-after-close] }

  - name: fixed
    about: A hook that outlasts the lag keeps it listening until the router has let go.
    set: { preStop: { sleep: 6s } }
