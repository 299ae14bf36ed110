# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/kubernetes/kubernetes/issues/116965
formatVersion: 1
name: poweroff-keeps-endpoints
about: A service that survives every deploy loses requests whenever a node is shut down or a spot machine is taken back.
repeat: 1
defaults: { replicas: 2 }

variants:
  - name: broken
    about: A node shutdown stops pods without deleting them, so they stay in the Service until they have exited.
    extends: shutdown-matrix#graceful
    disruptions: [poweroff]
    expect: { verdict: fail, because: [endpoints-stayed-ready] }

  - name: fixed
    about: The same pods, with the node drained first.
    extends: shutdown-matrix#graceful
    disruptions: [drain+poweroff]
