<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="drainlab" tests="8" failures="0" errors="0" time="196.267">
  <testsuite name="shutdown-matrix" tests="8" failures="0" errors="0" time="672.968" timestamp="2026-12-26T07:12:34">
    <testcase classname="shutdown-matrix" name="exit-at-once/rollout" time="74.965">
      <system-out>FAIL, expected fail: 69 of 616 requests lost over 4 terminations
Causes: cut-in-flight ×44, routed-after-close ×25.
cut-in-flight: The server left 44 requests unanswered: it exited with 0, as soon as 96 ms into the shutdown.
Fix: On SIGTERM, finish every request. close() alone never ends a busy kept-alive connection, so tell clients to:
  | let stopping = false;
  | process.on(&quot;SIGTERM&quot;, () =&gt; { stopping = true; setTimeout(() =&gt; server.close(() =&gt; process.exit(0)), 3000); });
  | if (stopping) response.setHeader(&quot;connection&quot;, &quot;close&quot;); // before each answer
  | lifecycle: { preStop: { sleep: { seconds: 5 } } } # in the container, to outlast the routes
  | terminationGracePeriodSeconds: 23 # in the pod&apos;s spec
routed-after-close: 25 requests went to a pod that had stopped listening: new connections came for up to 1.7 s after the delete, and the listener closed after as little as 96 ms.
Fix: Keep listening until the routes have gone:
  | lifecycle: { preStop: { sleep: { seconds: 5 } } } # in the container, to outlast the routes
  | terminationGracePeriodSeconds: 23 # in the pod&apos;s spec
Longest outage, with every request of a stream failing: 603 ms.
Shutdown at worst: 0.2 s delay + 0.1 s drain = 0.3 s of 8 s grace, slack 7.7 s; route lag 1.7 s.
Repeat it: npx drainlab run shutdown-matrix --variant exit-at-once --disruption rollout</system-out>
    </testcase>
    <testcase classname="shutdown-matrix" name="exit-at-once/poweroff" time="93.239">
      <system-out>FAIL, expected fail: 37 of 920 requests lost over 2 terminations
Causes: cut-in-flight ×20, routed-after-close ×17.
endpoints-stayed-ready: A node shutdown does not delete its pods, so the endpoints of 2 of 2 pods stayed ready for up to 2.1 s of it. 5 requests on new connections failed in that time.
Fix: Drain the node before it powers off: kubectl drain NODE --ignore-daemonsets
cut-in-flight: The server left 20 requests unanswered: it exited with 0, as soon as 501 ms into the shutdown.
Fix: On SIGTERM, finish every request. close() alone never ends a busy kept-alive connection, so tell clients to:
  | let stopping = false;
  | process.on(&quot;SIGTERM&quot;, () =&gt; { stopping = true; setTimeout(() =&gt; server.close(() =&gt; process.exit(0)), 3000); });
  | if (stopping) response.setHeader(&quot;connection&quot;, &quot;close&quot;); // before each answer
  | terminationGracePeriodSeconds: 17 # in the pod&apos;s spec
routed-after-close: 17 requests went to a pod that had stopped listening: new connections came for up to 2.1 s of the node&apos;s shutdown.
Fix: as for endpoints-stayed-ready.
Longest outage, with every request of a stream failing: 753 ms.
Shutdown at worst: 0.8 s delay + 0.2 s drain = 1 s of 8 s grace, slack 7 s; route lag 2.1 s.
Node: off after 13.6 to 14.5 s, endpoints gone after 1.5 to 2.1 s, traffic clean after 1.5 to 2.1 s.
Stale routes: 3 conntrack entries still led to the dead pods once traffic was clean. drainlab deleted them. Left alone, they fail new connections for up to two more minutes.
Repeat it: npx drainlab run shutdown-matrix --variant exit-at-once --disruption poweroff</system-out>
    </testcase>
    <testcase classname="shutdown-matrix" name="shell-pid1/rollout" time="75.006">
      <system-out>FAIL, expected fail: 27 of 915 requests lost over 4 terminations
Causes: killed ×27.
signal-ignored: The server never saw SIGTERM, by the logs of 4 of 4 pods: PID 1 is `sh -c`, which does not pass it on.
Fix: Make the server PID 1:
  | command: [&quot;node&quot;, &quot;server.js&quot;]
  | terminationGracePeriodSeconds: 18 # in the pod&apos;s spec
sigkill: 4 of 4 pods got SIGKILL (exit 137) when the grace period of 8 s had run out.
Fix: as for signal-ignored.
killed: SIGKILL cut 27 requests in progress, the oldest after 4 s.
Fix: as for signal-ignored.
Longest outage, with every request of a stream failing: 400 ms.
Shutdown at worst: 8.3 s with no sign of SIGTERM = 8.3 s of 8 s grace, slack -0.3 s; route lag 0.5 s.
Repeat it: npx drainlab run shutdown-matrix --variant shell-pid1 --disruption rollout</system-out>
    </testcase>
    <testcase classname="shutdown-matrix" name="shell-pid1/poweroff" time="93.209">
      <system-out>FAIL, expected fail: 41 of 929 requests lost over 2 terminations
Causes: killed ×22, routed-after-close ×19.
signal-ignored: The server never saw SIGTERM, by the logs of 2 of 2 pods: PID 1 is `sh -c`, which does not pass it on.
Fix: Make the server PID 1:
  | command: [&quot;node&quot;, &quot;server.js&quot;]
  | terminationGracePeriodSeconds: 17 # in the pod&apos;s spec
sigkill: 2 of 2 pods got SIGKILL (exit 137) when the grace period of 8 s had run out.
Fix: as for signal-ignored.
endpoints-stayed-ready: A node shutdown does not delete its pods, so the endpoints of 2 of 2 pods stayed ready for up to 9.9 s of it. 18 requests on new connections failed in that time.
Fix: Drain the node before it powers off: kubectl drain NODE --ignore-daemonsets
killed: SIGKILL cut 22 requests in progress, the oldest after 3.7 s.
Fix: as for signal-ignored.
routed-after-close: 19 requests went to a pod that had stopped listening: new connections came for up to 10.6 s of the node&apos;s shutdown.
Fix: as for endpoints-stayed-ready.
Longest outage, with every request of a stream failing: 413 ms.
Shutdown at worst: 8.8 s with no sign of SIGTERM = 8.8 s of 8 s grace, slack -0.8 s; route lag 10.6 s.
Node: off after 13.6 to 14.5 s, endpoints gone after 9.6 to 9.9 s, traffic clean after 9.4 to 10.6 s.
Stale routes: 13 conntrack entries still led to the dead pods once traffic was clean. drainlab deleted them. Left alone, they fail new connections for up to two more minutes.
Repeat it: npx drainlab run shutdown-matrix --variant shell-pid1 --disruption poweroff</system-out>
    </testcase>
    <testcase classname="shutdown-matrix" name="close-only/rollout" time="75.067">
      <system-out>FAIL, expected fail: 30 of 936 requests lost over 4 terminations
Causes: killed ×23, routed-after-close ×7.
sigkill: 4 of 4 pods got SIGKILL (exit 137) when the grace period of 8 s had run out: close() waits for kept-alive connections, and busy ones never end.
Fix: On SIGTERM, finish every request. close() alone never ends a busy kept-alive connection, so tell clients to:
  | let stopping = false;
  | process.on(&quot;SIGTERM&quot;, () =&gt; { stopping = true; setTimeout(() =&gt; server.close(() =&gt; process.exit(0)), 3000); });
  | if (stopping) response.setHeader(&quot;connection&quot;, &quot;close&quot;); // before each answer
  | lifecycle: { preStop: { sleep: { seconds: 5 } } } # in the container, to outlast the routes
  | terminationGracePeriodSeconds: 22 # in the pod&apos;s spec
killed: SIGKILL cut 23 requests in progress, the oldest after 3.2 s.
Fix: as for sigkill.
routed-after-close: 7 requests went to a pod that had stopped listening: new connections came for up to 1.1 s after the delete, and the listener closed after as little as 47 ms.
Fix: Keep listening until the routes have gone:
  | lifecycle: { preStop: { sleep: { seconds: 5 } } } # in the container, to outlast the routes
  | terminationGracePeriodSeconds: 22 # in the pod&apos;s spec
Longest outage, with every request of a stream failing: 401 ms.
Shutdown at worst: 0.2 s delay + 8.2 s drain = 8.4 s of 8 s grace, slack -0.4 s; route lag 1.1 s.
Repeat it: npx drainlab run shutdown-matrix --variant close-only --disruption rollout</system-out>
    </testcase>
    <testcase classname="shutdown-matrix" name="close-only/poweroff" time="93.207">
      <system-out>FAIL, expected fail: 118 of 939 requests lost over 2 terminations
Causes: routed-after-close ×108, killed ×10.
sigkill: 2 of 2 pods got SIGKILL (exit 137) when the grace period of 8 s had run out: close() waits for kept-alive connections, and busy ones never end.
Fix: On SIGTERM, finish every request. close() alone never ends a busy kept-alive connection, so tell clients to:
  | let stopping = false;
  | process.on(&quot;SIGTERM&quot;, () =&gt; { stopping = true; setTimeout(() =&gt; server.close(() =&gt; process.exit(0)), 3000); });
  | if (stopping) response.setHeader(&quot;connection&quot;, &quot;close&quot;); // before each answer
  | terminationGracePeriodSeconds: 17 # in the pod&apos;s spec
endpoints-stayed-ready: A node shutdown does not delete its pods, so the endpoints of 2 of 2 pods stayed ready for up to 9.8 s of it. 94 requests on new connections failed in that time.
Fix: Drain the node before it powers off: kubectl drain NODE --ignore-daemonsets
killed: SIGKILL cut 10 requests in progress, the oldest after 2.9 s.
Fix: as for sigkill.
routed-after-close: 108 requests went to a pod that had stopped listening: new connections came for up to 10.1 s of the node&apos;s shutdown.
Fix: as for endpoints-stayed-ready.
Longest outage, with every request of a stream failing: 1.4 s.
Shutdown at worst: 0.8 s delay + 8.2 s drain = 9 s of 8 s grace, slack -1 s; route lag 10.1 s.
Node: off after 13.6 to 14.5 s, endpoints gone after 9.6 to 9.8 s, traffic clean after 9.6 to 10.1 s.
Stale routes: 8 conntrack entries still led to the dead pods once traffic was clean. drainlab deleted them. Left alone, they fail new connections for up to two more minutes.
Repeat it: npx drainlab run shutdown-matrix --variant close-only --disruption poweroff</system-out>
    </testcase>
    <testcase classname="shutdown-matrix" name="graceful/rollout" time="75.057">
      <system-out>PASS, expected pass: 0 of 839 requests lost over 4 terminations
Shutdown at worst: 0.5 s delay + 3.1 s preStop + 4.2 s drain = 7.8 s of 30 s grace, slack 22.2 s; route lag 0.7 s.
Covers: HTTP/1.1.
Tested: 29 requests in flight at the signal, the longest taking 4 s.
Proves: 2 repeats lost nothing. A fault that strikes 4 times in 5 would have shown (95% sure). A rarer one can hide.
To prove more: --repeat 5 finds a fault that strikes 1 time in 2, 29 finds 1 in 10, 299 finds 1 in 100.
Not tested: your own ingress or load balancer.
Repeat it: npx drainlab run shutdown-matrix --variant graceful --disruption rollout</system-out>
    </testcase>
    <testcase classname="shutdown-matrix" name="graceful/poweroff" time="93.218">
      <system-out>FAIL, expected any: 51 of 994 requests lost over 2 terminations
Causes: routed-after-close ×51.
endpoints-stayed-ready: A node shutdown does not delete its pods, so the endpoints of 2 of 2 pods stayed ready for up to 11.6 s of it. 40 requests on new connections failed in that time.
Fix: Drain the node before it powers off: kubectl drain NODE --ignore-daemonsets
routed-after-close: 51 requests went to a pod that had stopped listening: new connections came for up to 11.9 s of the node&apos;s shutdown.
Fix: as for endpoints-stayed-ready.
Longest outage, with every request of a stream failing: 811 ms.
Shutdown at worst: 0.9 s delay + 3.1 s preStop + 6.6 s drain = 10.6 s of 15 s grace, slack 4.4 s; route lag 11.9 s.
Node: off after 13.6 to 14.5 s, endpoints gone after 11.1 to 11.6 s, traffic clean after 11.4 to 11.9 s.
Stale routes: 6 conntrack entries still led to the dead pods once traffic was clean. drainlab deleted them. Left alone, they fail new connections for up to two more minutes.
Repeat it: npx drainlab run shutdown-matrix --variant graceful --disruption poweroff</system-out>
    </testcase>
  </testsuite>
</testsuites>
