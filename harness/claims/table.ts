import aspnetShutdownTimeout from "../../scenarios/claims/aspnet-shutdown-timeout.js";
import budgetCapsGrace from "../../scenarios/claims/budget-caps-grace.js";
import closeAndSleepSuffice from "../../scenarios/claims/close-and-sleep-suffice.js";
import connectionsSurvive from "../../scenarios/claims/connections-survive.js";
import criticalPodsLast from "../../scenarios/claims/critical-pods-last.js";
import deleteOnlyStamps from "../../scenarios/claims/delete-only-stamps.js";
import forceLeavesProcess from "../../scenarios/claims/force-leaves-process.js";
import hookNeedsBinary from "../../scenarios/claims/hook-needs-binary.js";
import hookSpendsGrace from "../../scenarios/claims/hook-spends-grace.js";
import hungHttpHook from "../../scenarios/claims/hung-http-hook.js";
import idleSocketHoldsProcess from "../../scenarios/claims/idle-socket-holds-process.js";
import inhibitorDelaysPoweroff from "../../scenarios/claims/inhibitor-delays-poweroff.js";
import leaseExpiry from "../../scenarios/claims/lease-expiry.js";
import livenessKillsDrain from "../../scenarios/claims/liveness-kills-drain.js";
import longHookNoSigterm from "../../scenarios/claims/long-hook-no-sigterm.js";
import nodeExitsByDefault from "../../scenarios/claims/node-exits-by-default.js";
import nodeReportsShutdown from "../../scenarios/claims/node-reports-shutdown.js";
import shellSwallowsSignal from "../../scenarios/claims/shell-swallows-signal.js";
import sigkillReachesAll from "../../scenarios/claims/sigkill-reaches-all.js";
import stopSignal from "../../scenarios/claims/stop-signal.js";
import strategyIsNoDrain from "../../scenarios/claims/strategy-is-no-drain.js";
import stuckOnFinalizer from "../../scenarios/claims/stuck-on-finalizer.js";
import stuckOnGrace from "../../scenarios/claims/stuck-on-grace.js";
import stuckOnNode from "../../scenarios/claims/stuck-on-node.js";
import stuckOnRuntime from "../../scenarios/claims/stuck-on-runtime.js";
import threeNumbers from "../../scenarios/claims/three-numbers.js";
import twoTracks from "../../scenarios/claims/two-tracks.js";
import type { Claim } from "./claim.js";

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
