import type { Claim } from "../../harness/claims/claim.js";
import aspnetShutdownTimeout from "./aspnet-shutdown-timeout.js";
import budgetCapsGrace from "./budget-caps-grace.js";
import closeAndSleepSuffice from "./close-and-sleep-suffice.js";
import connectionsSurvive from "./connections-survive.js";
import criticalPodsLast from "./critical-pods-last.js";
import deleteOnlyStamps from "./delete-only-stamps.js";
import forceLeavesProcess from "./force-leaves-process.js";
import hookNeedsBinary from "./hook-needs-binary.js";
import hookSpendsGrace from "./hook-spends-grace.js";
import hungHttpHook from "./hung-http-hook.js";
import idleSocketHoldsProcess from "./idle-socket-holds-process.js";
import inhibitorDelaysPoweroff from "./inhibitor-delays-poweroff.js";
import leaseExpiry from "./lease-expiry.js";
import livenessKillsDrain from "./liveness-kills-drain.js";
import longHookNoSigterm from "./long-hook-no-sigterm.js";
import nodeExitsByDefault from "./node-exits-by-default.js";
import nodeReportsShutdown from "./node-reports-shutdown.js";
import shellSwallowsSignal from "./shell-swallows-signal.js";
import sigkillReachesAll from "./sigkill-reaches-all.js";
import stopSignal from "./stop-signal.js";
import strategyIsNoDrain from "./strategy-is-no-drain.js";
import stuckOnFinalizer from "./stuck-on-finalizer.js";
import stuckOnGrace from "./stuck-on-grace.js";
import stuckOnNode from "./stuck-on-node.js";
import stuckOnRuntime from "./stuck-on-runtime.js";
import threeNumbers from "./three-numbers.js";
import twoTracks from "./two-tracks.js";

/** Every file of `scenarios/claims/`, in the order of the report. */
export const CLAIMS: readonly Claim[] = [
  deleteOnlyStamps,
  twoTracks,
  connectionsSurvive,
  hookSpendsGrace,
  longHookNoSigterm,
  hookNeedsBinary,
  hungHttpHook,
  stopSignal,
  sigkillReachesAll,
  shellSwallowsSignal,
  nodeExitsByDefault,
  idleSocketHoldsProcess,
  closeAndSleepSuffice,
  livenessKillsDrain,
  aspnetShutdownTimeout,
  strategyIsNoDrain,
  threeNumbers,
  forceLeavesProcess,
  stuckOnGrace,
  stuckOnFinalizer,
  stuckOnNode,
  stuckOnRuntime,
  inhibitorDelaysPoweroff,
  nodeReportsShutdown,
  criticalPodsLast,
  budgetCapsGrace,
  leaseExpiry,
];
