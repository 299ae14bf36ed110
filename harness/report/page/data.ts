import type { Timeline } from "../../analysis/timeline/timeline.js";

/** What the page's script is given of one trial. */
export interface ChartData {
  streams: string[];
  timelines: Timeline[];
}
