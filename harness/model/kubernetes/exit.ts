const SIGKILL_EXIT_CODE = 137;

export const isKill = ({ code }: { code: number }): boolean => code === SIGKILL_EXIT_CODE;
