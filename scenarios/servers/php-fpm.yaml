# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: php-fpm
about: php-fpm 8.4 behind nginx 1.26, from Debian 13, as two containers of one pod.
workload: { manifests: [manifests/php-fpm.yaml] }
repeat: 1
traffic:
  routeLag: 2s
  requests: [{ path: / }, { path: /slow, slow: true }]

variants:
  - name: plain
    about: Both stop at once on SIGTERM, and cut every open request.
    expect: { verdict: fail, because: [cut-in-flight, routed-after-close] }

  - name: fixed
    about: nginx drains first. php-fpm outlasts it, and is given time for its workers.
    patches: [fixes/php-fpm.yaml]
