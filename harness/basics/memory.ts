import { setFlagsFromString } from "node:v8";

/** Where memory is plenty, V8 lets the heap grow to four times what is in use before it collects. This holds for the whole process. */
export const collectGarbageSooner = (): void => setFlagsFromString("--heap-growing-percent=20");
