# yaml-language-server: $schema=../../schema/scenario.schema.json
formatVersion: 1
name: worker
about: A BullMQ worker on a Redis of its own, with a ledger of its jobs.
workload: { app: worker }
traffic: { slowRequest: 8s }
defaults: { grace: 30s }

variants:
  - name: exit-at-once
    about: Exiting on SIGTERM cuts every job in progress, and the queue has another worker begin it again.
    set: { onSignal: exit }
    expect: { verdict: fail, because: [cut-in-flight] }

  - name: no-redelivery
    about: The same on a queue that delivers no job twice, so the jobs are lost.
    extends: exit-at-once
    patches:
      - spec: { template: { spec: { containers: [{ name: app, env: [{ name: NO_REDELIVERY, value: "1" }] }] } } }
    expect: { verdict: fail, because: [cut-in-flight] }

  - name: forced-close
    about: The jobs are finished, but the queue never hears of that, so they are done twice.
    set: { onSignal: reject }
    expect: { verdict: fail, because: [cut-in-flight] }

  - name: grace-too-short
    about: worker.close() waits for the jobs in progress, and SIGKILL does not.
    set: { onSignal: finish, grace: 2s }
    expect: { verdict: fail, because: [sigkill, killed] }

  - name: graceful
    about: It takes no more jobs, and finishes those in progress.
    set: { onSignal: finish }
