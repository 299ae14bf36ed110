# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/kubernetes/kubernetes/issues/128479
formatVersion: 1
name: keep-alive-outlives-prestop
about: Other services log resets at the very end of each deploy, and a longer preStop only makes them come later.
repeat: 1
defaults: { replicas: 2, grace: 15s }

variants:
  - name: broken
    about: Open connections stay with the old pod through the hook and past close(), until SIGKILL cuts them.
    extends: shutdown-matrix#close-with-prestop
    set: { preStop: 8s }
    expect: { verdict: fail, because: [sigkill, killed] }

  - name: fixed
    about: "The server moves its clients on with `Connection: close`."
    extends: shutdown-matrix#graceful
