# yaml-language-server: $schema=../../schema/scenario.schema.json
# After https://github.com/makeplane/helm-charts/issues/318
formatVersion: 1
name: no-readiness-probe
about: Each deploy begins with refused connections and 502s, which stop once the new pods have booted.
repeat: 1
defaults: { replicas: 2, grace: 30s, preStop: { sleep: 3s } }

variants:
  - name: broken
    about: With no probe, a pod is Ready as soon as its container runs, 5 s before it listens.
    extends: fixed
    patches:
      - spec: { template: { spec: { containers: [{ name: app, readinessProbe: null }] } } }
    expect: { verdict: fail, because: [not-listening-yet] }

  - name: fixed
    about: The same slow start behind a readiness probe.
    patches:
      - spec: { template: { spec: { containers: [{ name: app, command: [sh, -c, sleep 5; exec node server.js] }] } } }
