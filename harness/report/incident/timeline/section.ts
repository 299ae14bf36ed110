import type { Diagnosed, Episode, Incident } from "../../../model/incident.js";
import { counted, figure } from "../../../text/quantities.js";
import { period } from "../../content/time/utc.js";
import { html, jsonScript, type Markup } from "../../html/markup.js";
import { isAtStopOrStart, lossesInWords } from "../content/groups.js";
import { shortened } from "../content/names.js";
import { chartOf, type ChartLimits } from "./chart.js";

const IN_TIMELINE: ChartLimits = { pods: 60, marks: 600 };
/** The worst episode keeps its full limits whatever the others leave. */
const IN_PAGE: ChartLimits = { pods: 400, marks: 5000 };
const SERVICE_WIDTH = 80;

/** Failures at stops and starts count before any others. */
function worstOf(episodes: Episode[], { failures }: Incident): Episode | undefined {
  const blamed = ({ marks }: Episode): number =>
    marks.reduce(
      (sum, { group, failed }) => sum + (failures[group] && isAtStopOrStart(failures[group]) ? failed : 0),
      0,
    );
  return episodes.toSorted((a, b) => blamed(b) - blamed(a) || b.failed - a.failed || b.rescued - a.rescued)[0];
}

function episodeSection(episode: Episode, incident: Incident, most: ChartLimits, isOpen: boolean): Markup {
  const chart = chartOf(episode, incident, most);
  const leftOut = `Only the worst ${figure(most.pods)} of ${counted(episode.pods.length, "pod")} have a lane of their own.`;
  return html`<details class="trial" ${isOpen && "open"}>
    <summary>
      <h3>${shortened(episode.service, SERVICE_WIDTH)}</h3>
      <span>${lossesInWords([episode])}</span> <span class="causes">${period(episode.fromMs, episode.toMs)}</span>
    </summary>
    ${episode.pods.length > most.pods && html`<p class="legend">${leftOut}</p>`}
    <figure class="timeline">${jsonScript(chart)}<noscript>The timeline needs JavaScript.</noscript></figure>
  </details>`;
}

export function timelinesSection({ incident, episodes, episodesLeftOut }: Diagnosed): Markup | false {
  if (episodes.length === 0) return false;
  const limitOf = (kind: keyof ChartLimits): number =>
    Math.min(IN_TIMELINE[kind], Math.ceil(IN_PAGE[kind] / episodes.length));
  const most = { pods: limitOf("pods"), marks: limitOf("marks") };
  const worst = worstOf(episodes, incident);
  const all = figure(episodes.length + episodesLeftOut);
  const leftOut = `These are the worst ${figure(episodes.length)} of ${all}. --service, --since and --until show the others.`;
  return html`<h2>${episodes.length > 1 ? "Timelines" : "Timeline"}</h2>
    <p class="legend">
      Point at a pod or a mark for its details, or Tab to them and use the arrow keys. One mark can stand for several
      requests. ${episodesLeftOut > 0 && leftOut}
    </p>
    ${episodes.map((episode) => episodeSection(episode, incident, episode === worst ? IN_TIMELINE : most, episode === worst))}`;
}
