# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: h2c
about: An HTTP/2 server, whose clients keep their connections until it sends GOAWAY.
traffic: { protocol: h2c }
defaults: { grace: 12s, preStop: 3s }

variants:
  - name: exit-at-once
    about: Exiting on SIGTERM cuts every stream that was accepted.
    set: { onSignal: exit, preStop: none }
    expect: { verdict: fail, because: [cut-in-flight] }

  - name: no-goaway
    about: It stops listening and sends no GOAWAY, so clients go on using their connections until SIGKILL.
    set: { onSignal: close }
    expect: { verdict: fail, because: [sigkill] }

  - name: graceful
    about: GOAWAY moves the clients, and the streams that were accepted are finished.
    set: { onSignal: drain, grace: 30s }
