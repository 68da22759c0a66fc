// The explorer's plots: the data against the current model, and the trace of the clicks so far.
// widget.py joins this file to explorer.js, which defines the element helpers.

const MAX_TRACE_LENGTH = 10;
const RESIDUAL_HALF_HEIGHT = 0.4; // from zero to the residual limit, as a fraction of the plot

// A unit square that stretches to its box. Labels are HTML, so that they do not stretch.
function createPlot(title, pathClasses) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 1 1");
  svg.setAttribute("preserveAspectRatio", "none");
  const paths = pathClasses.map((className) => {
    const path = svg.appendChild(document.createElementNS(namespace, "path"));
    path.setAttribute("class", className);
    return path;
  });
  const [heading, caption] = [createDiv("aic-plot-title", title), createDiv("aic-plot-caption")];
  const labels = [createSpan("aic-plot-label"), createSpan("aic-plot-label")];
  const box = createDiv("aic-plot-box", svg, ...labels);
  return {
    node: createDiv("aic-plot", heading, box, caption),
    heading,
    box,
    caption,
    setPaths: (...outlines) =>
      outlines.forEach((d, i) => d === paths[i].getAttribute("d") || paths[i].setAttribute("d", d)),
    setLabels: (...ticks) =>
      ticks.forEach(([position, text], i) => {
        labels[i].style.bottom = formatPercent(position);
        setText(labels[i], text);
      }),
  };
}

const formatPoint = (x, y) => `${x.toFixed(4)} ${(1 - y).toFixed(4)}`;
const formatDots = (xs, ys) => xs.map((x, i) => `M${formatPoint(x, ys[i])}h0`).join("");
const formatGridlines = (ticks) => ticks.map(([y]) => `M${formatPoint(0, y)}H1`).join("");

function createDataPlots({ data }) {
  const [fitPlot, residualPlot] = ["Observed", "Residuals"].map((title) =>
    createPlot(title, ["aic-gridline", "aic-reference", "aic-points"]),
  );
  fitPlot.setLabels(...data.ticks);
  setTextAndTooltip(fitPlot.caption, `Fitted${data.sampleNote && ` (${data.sampleNote})`}`);
  residualPlot.caption.textContent = "Fitted";
  const updateView = (current) => {
    const fitted = current.problem ? [] : current.getFittedPositions();
    const limit = Number(current.residualLimit.toPrecision(1));
    const scale = (RESIDUAL_HALF_HEIGHT * data.span) / limit;
    const residuals = fitted.map((x, i) => 0.5 + scale * (data.observed[i] - x));
    const limitText = current.problem ? "" : String(limit);
    const ticks = [
      [0.5 - RESIDUAL_HALF_HEIGHT, limitText && `−${limitText}`],
      [0.5 + RESIDUAL_HALF_HEIGHT, limitText],
    ];
    fitPlot.setPaths(formatGridlines(data.ticks), "M0 1L1 0", formatDots(fitted, data.observed));
    residualPlot.setPaths(formatGridlines(ticks), "M0 0.5H1", formatDots(fitted, residuals));
    residualPlot.setLabels(...ticks);
  };
  const node = createDiv("aic-data-plots", fitPlot.node, residualPlot.node);
  return { node, updateView };
}

// One statistic along the trace. `sign` is 1 if higher is better, and -1 if lower is.
function createTracePlot({ title, key, digits, sign, words }, isFocusable, selectEntry) {
  const plot = createPlot(title, ["aic-step green", "aic-step orange"]);
  const points = Array.from({ length: MAX_TRACE_LENGTH }, (_, index) => {
    const point = createSpan("aic-trace-point");
    point.onclick = () => selectEntry(index);
    point.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      selectEntry(index);
    };
    return Object.assign(point, isFocusable ? { role: "button", tabIndex: 0 } : {});
  });
  plot.box.append(...points);
  const updateView = (models, currentIndex) => {
    const values = models.map((model) => (model.problem ? NaN : model[key]));
    const finite = values.filter(Number.isFinite);
    const [low, high] = [Math.min(...finite), Math.max(...finite)];
    const getX = (index) => (index + 0.5) / Math.max(models.length, 4);
    const getY = (value) => (high > low ? 0.1 + (0.8 * (value - low)) / (high - low) : 0.5);
    const outlines = ["", ""];
    values.forEach((value, i) => {
      const change = sign * (value - values[i - 1]);
      if (!Number.isFinite(change)) return;
      const [from, to] = [i - 1, i].map((index) => formatPoint(getX(index), getY(values[index])));
      outlines[Number(change < 0)] += `M${from}L${to}`;
    });
    plot.setPaths(...outlines);
    points.forEach((point, i) => {
      setProperty(point, "hidden", !Number.isFinite(values[i]));
      if (point.hidden) return;
      point.style.left = formatPercent(getX(i));
      point.style.bottom = formatPercent(getY(values[i]));
      point.classList.toggle("current", i === currentIndex);
      const terms = models[i].termLabels.join(" + ") || "no terms";
      point.title = point.ariaLabel = `${terms}: ${formatNumber(values[i], digits)}`;
    });
    setText(plot.heading, title || models[0].criterion);
    const change = values[currentIndex] - values[currentIndex - 1];
    const isChanged = Math.abs(change) >= 0.5 * 10 ** -digits;
    const color = sign * change > 0 ? "green" : "orange";
    const changeText = `${formatNumber(change, digits, true)} ${words[Number(sign * change < 0)]}`;
    setProperty(plot.caption, "className", `aic-plot-caption ${isChanged ? color : ""}`);
    setText(plot.caption, isChanged ? changeText : formatNumber(values[currentIndex], digits));
  };
  return { node: plot.node, updateView };
}

function createTrace(metadata, getModel, selectModel) {
  const masks = [];
  let currentIndex = -1;
  const selectEntry = (index) => {
    currentIndex = index;
    selectModel(masks[index]);
    updateView(getModel(masks[index])); // The same model can be at several points.
  };
  const plots = metadata.traces.map((trace, i) => createTracePlot(trace, i === 0, selectEntry));
  const updateView = (current) => {
    if (masks[currentIndex] !== current.mask) {
      // After a return to an earlier point, the next click continues from it.
      if (currentIndex < masks.length - 1) masks.push(masks[currentIndex]);
      masks.push(current.mask);
      masks.splice(0, masks.length - MAX_TRACE_LENGTH);
      currentIndex = masks.length - 1;
    }
    const models = masks.map((mask) => getModel(mask));
    plots.forEach((plot) => plot.updateView(models, currentIndex));
  };
  const node = createDiv("aic-trace", ...plots.map((plot) => plot.node));
  return { node: Object.assign(node, { role: "group", ariaLabel: "Your clicks" }), updateView };
}
