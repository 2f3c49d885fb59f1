// Paints the side panel's graph of population against generation.

import { contextOf, element } from "./dom.js";
import { formatCount } from "./numbers.js";

const graph = element("graph", HTMLCanvasElement);

/** The height reserved for a line of labels above and below the curve, in CSS pixels. */
const LABEL_HEIGHT = 16;

/** Labels with up to this many digits are shown in full. */
const MAX_LABEL_DIGITS = 9;

/** @param {[number, number][]} samples Pairs of a generation and its population, in order of generation. */
export function paintGraph(samples) {
  const { clientWidth: width, clientHeight: height } = graph;
  graph.width = Math.round(width * devicePixelRatio);
  graph.height = Math.round(height * devicePixelRatio);
  if (width === 0 || samples.length === 0) {
    return;
  }
  const [firstGeneration] = samples[0];
  const [middleGeneration] = samples[samples.length >> 1];
  const [lastGeneration] = samples[samples.length - 1];
  const generationRange = lastGeneration - firstGeneration;
  const populations = samples.map(([, population]) => population);
  const minPopulation = Math.min(...populations);
  const maxPopulation = Math.max(...populations);
  // Use log scales if there are more than a few samples and half of them lie in the first fiftieth of the generations,
  // as happens when each step of play is twice as long as the one before.
  const isLogarithmic = samples.length > 8 && middleGeneration - firstGeneration < generationRange / 50;
  /** @type {(value: number, range: number) => number} A position on an axis, from 0 to 1, or 0 for an empty range. */
  const fraction = (value, range) => (isLogarithmic ? Math.log1p(value) / Math.log1p(range) : value / range) || 0;

  const context = contextOf(graph);
  const style = getComputedStyle(graph);
  const baseline = height - LABEL_HEIGHT;
  const plotHeight = baseline - LABEL_HEIGHT;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.beginPath();
  for (const [generation, population] of samples) {
    // The lowest population is a tenth of the way up, so that the curve stays clear of the baseline.
    const rise = 0.1 + 0.9 * fraction(population - minPopulation, maxPopulation - minPopulation);
    context.lineTo(width * fraction(generation - firstGeneration, generationRange), baseline - plotHeight * rise);
  }
  context.strokeStyle = style.getPropertyValue("--accent");
  context.lineWidth = 1.5;
  context.lineJoin = "round";
  context.stroke();
  // Close the path along the baseline, and fill it behind the curve.
  context.lineTo(samples.length > 1 ? width : 0, baseline);
  context.lineTo(0, baseline);
  context.fillStyle = style.getPropertyValue("--chosen");
  context.globalCompositeOperation = "destination-over";
  context.fill();

  /** @type {(value: number) => string} */
  const label = (value) => formatCount(BigInt(value), MAX_LABEL_DIGITS);
  const upperLabelY = 10;
  const lowerLabelY = height - 2;
  context.fillStyle = style.getPropertyValue("--quiet");
  context.fillRect(0, baseline, width, 1 / devicePixelRatio);
  context.font = `11px ${style.fontFamily}`;
  context.fillText(
    samples.length > 1 ? `${label(minPopulation)} to ${label(maxPopulation)}` : "Run the pattern to see this plot.",
    0,
    upperLabelY,
  );
  context.fillText(`Generation ${label(firstGeneration)}`, 0, lowerLabelY);
  context.textAlign = "right";
  context.fillText(isLogarithmic ? "Log scales" : "", width, upperLabelY);
  context.fillText(samples.length > 1 ? label(lastGeneration) : "", width, lowerLabelY);
}
