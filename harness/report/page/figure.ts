import { select, type Selection } from "d3-selection";
import type { Timeline } from "../../analysis/timeline/timeline.js";
import { figure } from "../../text/quantities.js";
import { captionOf } from "./caption.js";
import { drawChart } from "./chart.js";
import type { ChartData } from "./data.js";
import { shortName } from "./labels.js";
import { drawLegend } from "./legend.js";
import { drawAtEachWidth } from "./mounting.js";
import { createTooltip } from "./tooltip.js";
import { countOf, stoppedIn, viewOf } from "./view.js";

type Menu = Selection<HTMLSelectElement, unknown, null, undefined>;

function fill(menu: Menu, labels: string[], chosen: number): void {
  menu.selectChildren().remove();
  for (const label of labels) menu.append("option").text(label);
  menu.property("selectedIndex", chosen);
}

const chosenIn = (menu: Menu): number => Number(menu.property("selectedIndex"));

/** Turns a figure that holds a trial's data into its timeline, with menus for the repeat and the zoom. */
export function mountFigure(element: HTMLElement): void {
  const { streams, timelines } = JSON.parse(element.querySelector("script")?.textContent ?? "") as ChartData;
  const root = select(element);
  const caption = root.append("figcaption");
  const controls = root.append("div").attr("class", "controls");
  const menuOf = (label: string): Menu => controls.append("label").text(`${label} `).append("select");
  const [repeats, zooms] = [menuOf("Repeat"), menuOf("Zoom")];
  const frame = root.append("div").attr("class", "frame");
  const legend = root.append("ul").attr("class", "key");
  const tooltip = createTooltip(element);
  const shown = (): Timeline => timelines[chosenIn(repeats)] as Timeline;

  function listZooms(): void {
    fill(zooms, ["Whole repeat", ...stoppedIn(shown()).map(({ name }) => shortName(name))], 0);
  }

  function draw(): void {
    const view = viewOf(shown(), stoppedIn(shown())[chosenIn(zooms) - 1]);
    caption.text(captionOf(view));
    tooltip.hide();
    frame.selectChildren().remove();
    const svg = frame.append("svg");
    drawChart(svg, { view, streams, width: element.clientWidth, tooltip });
    drawLegend(legend, view, svg);
  }

  const lost = timelines.map(({ failures }) => countOf(failures));
  const labels = timelines.map(({ repeat, failures }) => `${repeat}: ${figure(countOf(failures))} failed`);
  fill(repeats, labels, lost.indexOf(Math.max(...lost)));
  listZooms();
  repeats.on("change", () => {
    listZooms();
    draw();
  });
  zooms.on("change", draw);
  drawAtEachWidth(element, draw);
}
