import type { Timeline } from "../../analysis/timeline/timeline.js";

/** The data of one trial that is embedded in the page, for its script to draw. */
export interface ChartData {
  streams: string[];
  timelines: Timeline[];
}
