export const terminalStyle = (): { color: boolean } => ({ color: process.stdout.isTTY && process.stdout.hasColors() });
