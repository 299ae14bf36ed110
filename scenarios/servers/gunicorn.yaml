# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: gunicorn
about: gunicorn 23 from Debian 13, with its default sync workers.
workload: { manifests: [manifests/gunicorn.yaml] }
repeat: 1
traffic:
  routeLag: 2s
  requests: [{ path: / }, { path: /slow, slow: true }]

variants:
  - name: plain
    about: On SIGTERM it finishes its requests. Those that come after wait in its queue, and are reset when it exits.
    expect: { verdict: fail, because: [cut-in-flight] }

  - name: fixed
    about: A hook waits, and the grace period covers the hook and gunicorn's own 30 s.
    patches: [fixes/gunicorn.yaml]
