export const EXIT = { expected: 0, unexpected: 1, badInput: 2, inconclusive: 3, environment: 4, bug: 70 } as const;

/** A problem that the user can fix. It is printed without a stack trace; any other error is a bug in drainlab. */
export abstract class UserFacingError extends Error {
  abstract readonly exitCode: number;
}

/** Bad usage or input, found before anything started. Each problem is one line, such as `file:line  path: cause`. */
export class InputError extends UserFacingError {
  readonly exitCode = EXIT.badInput;

  constructor(readonly problems: readonly string[]) {
    super(problems.join("\n"));
  }
}

/** The machine or the cluster cannot do what was asked. The message says what to do next. */
export class EnvironmentError extends UserFacingError {
  readonly exitCode = EXIT.environment;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const FILE_ERRORS: Record<string, string> = {
  ENOENT: "there is no such file",
  ENOTDIR: "there is no such file",
  EACCES: "permission to read it was denied",
  EISDIR: "it is a folder, not a file",
  ELOOP: "its symbolic links form a loop",
  ENAMETOOLONG: "its name is too long",
  ERR_INVALID_ARG_VALUE: "that is not a file name",
};

export function causeOf(error: unknown): string {
  return FILE_ERRORS[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
}
