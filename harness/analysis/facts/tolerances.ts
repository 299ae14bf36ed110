/** How far apart two sources can date one moment, on a machine that is busy but not overloaded. */
export const TOLERANCE_MS = 500;
/** kube-proxy follows a change of the endpoints within this time. */
export const ROUTE_LAG_MS = 3000;
/** drainlab's watch reports a deletion up to this long after the kubelet has acted on it. */
export const DELETION_NEWS_MS = 2000;
/** A process's sockets close as it dies, and the runtime reports that only when it has reaped it. */
export const REAPING_MS = 1000;
/** conntrack dates an event when it prints it, which under load is after the connection has closed. */
export const EVENT_DELAY_MS = 250;
export const CLOCK_STEP_MS = 2;
/** A connection that was refused, or closed as it was used, fails within this time. */
export const ROUND_TRIP_MS = 100;

/** The probe gives up connecting well before this. */
export const CONNECTING_MS = 10_000;
