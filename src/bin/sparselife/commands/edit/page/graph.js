// Population against generation.

import { contextOf, element } from "./dom.js";
import { brief } from "./numbers.js";

const graph = element("graph", HTMLCanvasElement);

/** The room for a line of text, above the curve and below it, in CSS pixels. */
const LABEL = 16;

/** @param {[number, number][]} samples */
export function paintGraph(samples) {
  const { clientWidth: width, clientHeight: height } = graph;
  graph.width = Math.round(width * devicePixelRatio);
  graph.height = Math.round(height * devicePixelRatio);
  if (width === 0 || samples.length === 0) {
    return;
  }
  const [first] = samples[0];
  const [last] = samples[samples.length - 1];
  const populations = samples.map(([, population]) => population);
  const least = Math.min(...populations);
  const most = Math.max(...populations);
  // With steps that double, nearly all samples would lie at the left edge.
  const isLogarithmic = samples.length > 8 && samples[samples.length >> 1][0] - first < (last - first) / 50;
  /** @type {(value: number, whole: number) => number} */
  const share = (value, whole) => (isLogarithmic ? Math.log1p(value) / Math.log1p(whole) : value / whole) || 0;

  const context = contextOf(graph);
  const style = getComputedStyle(graph);
  const floor = height - LABEL;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.beginPath();
  for (const [generation, population] of samples) {
    context.lineTo(
      width * share(generation - first, last - first),
      floor - (floor - LABEL) * (0.1 + 0.9 * share(population - least, most - least)),
    );
  }
  context.strokeStyle = style.getPropertyValue("--accent");
  context.lineWidth = 1.5;
  context.lineJoin = "round";
  context.stroke();
  context.lineTo(samples.length > 1 ? width : 0, floor);
  context.lineTo(0, floor);
  context.fillStyle = style.getPropertyValue("--chosen");
  context.globalCompositeOperation = "destination-over";
  context.fill();

  /** @type {(value: number) => string} */
  const label = (value) => brief(BigInt(value), 9);
  context.fillStyle = style.getPropertyValue("--quiet");
  context.fillRect(0, floor, width, 1 / devicePixelRatio);
  context.font = `11px ${style.fontFamily}`;
  context.fillText(
    samples.length > 1 ? `${label(least)} to ${label(most)}` : "It is plotted as the pattern runs.",
    0,
    10,
  );
  context.fillText(`Generation ${label(first)}`, 0, height - 2);
  context.textAlign = "right";
  context.fillText(isLogarithmic ? "Log scales" : "", width, 10);
  context.fillText(samples.length > 1 ? label(last) : "", width, height - 2);
}
