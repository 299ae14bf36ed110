# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: sse
about: Server-sent events that are to go on after Last-Event-ID.
traffic: { protocol: sse, resumes: true }
defaults: { grace: 8s, preStop: 3s }

variants:
  - name: prestop-only
    about: No hook moves a stream, so exiting after one still cuts them all.
    set: { onSignal: exit }
    expect: { verdict: fail, because: [cut-in-flight] }

  - name: close-only
    about: close() waits for every answer to end, so the streams hold the pod until SIGKILL.
    set: { onSignal: close }
    expect: { verdict: fail, because: [stream-held-pod, killed] }

  - name: ignores-last-event-id
    about: Each stream ends well, but the next pod does not send the events that came in between.
    extends: graceful
    patches:
      - spec:
          { template: { spec: { containers: [{ name: app, env: [{ name: IGNORES_LAST_EVENT_ID, value: "1" }] }] } } }
    expect: { verdict: fail, because: [not-resumed] }

  - name: graceful
    about: It ends each stream after a whole event, and the next pod goes on from there.
    set: { onSignal: drain, grace: 30s }
