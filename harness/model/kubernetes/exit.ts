const SIGKILL_EXIT_CODE = 137;

/** The kubelet leaves this between SIGTERM and SIGKILL, even after a long hook or a force delete. */
export const SHORTEST_GRACE_MS = 2000;

export const isKill = ({ code }: { code: number }): boolean => code === SIGKILL_EXIT_CODE;
