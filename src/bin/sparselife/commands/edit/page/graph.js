// Paints the side panel's graph of population against generation.

import { contextOf, element } from "./dom.js";
import { formatCount } from "./numbers.js";

const graph = element("graph", HTMLCanvasElement);

/** The height reserved for a line of labels above and below the curve, in CSS pixels. */
const LABEL_HEIGHT = 16;

/** @param {[number, number][]} samples Pairs of a generation and its population, in order of generation. */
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
  const minPopulation = Math.min(...populations);
  const maxPopulation = Math.max(...populations);
  // Use log scales if the steps have been doubling, because nearly all samples would otherwise lie at the left edge.
  const isLogarithmic = samples.length > 8 && samples[samples.length >> 1][0] - first < (last - first) / 50;
  /** @type {(value: number, whole: number) => number} */
  const fraction = (value, whole) => (isLogarithmic ? Math.log1p(value) / Math.log1p(whole) : value / whole) || 0;

  const context = contextOf(graph);
  const style = getComputedStyle(graph);
  const baseline = height - LABEL_HEIGHT;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.beginPath();
  for (const [generation, population] of samples) {
    context.lineTo(
      width * fraction(generation - first, last - first),
      baseline -
        (baseline - LABEL_HEIGHT) * (0.1 + 0.9 * fraction(population - minPopulation, maxPopulation - minPopulation)),
    );
  }
  context.strokeStyle = style.getPropertyValue("--accent");
  context.lineWidth = 1.5;
  context.lineJoin = "round";
  context.stroke();
  context.lineTo(samples.length > 1 ? width : 0, baseline);
  context.lineTo(0, baseline);
  context.fillStyle = style.getPropertyValue("--chosen");
  context.globalCompositeOperation = "destination-over";
  context.fill();

  /** @type {(value: number) => string} */
  const label = (value) => formatCount(BigInt(value), 9);
  context.fillStyle = style.getPropertyValue("--quiet");
  context.fillRect(0, baseline, width, 1 / devicePixelRatio);
  context.font = `11px ${style.fontFamily}`;
  context.fillText(
    samples.length > 1 ? `${label(minPopulation)} to ${label(maxPopulation)}` : "Run the pattern to see this plot.",
    0,
    10,
  );
  context.fillText(`Generation ${label(first)}`, 0, height - 2);
  context.textAlign = "right";
  context.fillText(isLogarithmic ? "Log scales" : "", width, 10);
  context.fillText(samples.length > 1 ? label(last) : "", width, height - 2);
}
