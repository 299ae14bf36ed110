# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/npm/run-script/issues/237
formatVersion: 1
name: npm-as-pid1
about: The SIGTERM handler works on a laptop. In the cluster it never runs, and requests break off as npm logs an error.
repeat: 1
defaults: { replicas: 2, grace: 30s }

variants:
  - name: broken
    about: npm signals only its shell and exits, which ends the container around the server.
    extends: shutdown-matrix#npm-start
    expect: { verdict: fail, because: [signal-ignored, cut-in-flight] }

  - name: fixed
    about: Started directly, the same server drains.
    set: { pid1: node }
