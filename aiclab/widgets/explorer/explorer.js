// Renders the explorer. widget.py prepends payload.js, which defines `unpackArrays`,
// `decodeModel` and `formatNumber`, and plots.js.

// String children become text nodes, so a column name is never parsed as HTML.
function createElement(tagName, className, ...children) {
  const node = Object.assign(document.createElement(tagName), { className });
  node.append(...children);
  return node;
}
const createDiv = (...args) => createElement("div", ...args);
const createSpan = (...args) => createElement("span", ...args);

function createButton(className, onclick, ...children) {
  const node = createElement("button", className, ...children);
  return Object.assign(node, { type: "button", onclick });
}

// A write invalidates style and layout even if it changes nothing, and a click has one frame.
function setProperty(node, name, value) {
  if (node[name] !== value) node[name] = value;
}

function setText(node, text) {
  setProperty(node.firstChild ?? node.appendChild(new Text()), "data", text);
}

// The tooltip shows text that CSS truncates.
function setTextAndTooltip(node, text) {
  setText(node, text);
  setProperty(node, "title", text);
}

const formatPercent = (fraction) => `${100 * Math.min(Math.max(fraction, 0), 1)}%`;

// The arrow keeps colour from being the only cue.
function formatScoreChange(change) {
  if (!Number.isFinite(change)) return { text: "", color: "" };
  if (Math.abs(change) < 0.005) return { text: "0.00", color: "" };
  const [arrow, color] = change < 0 ? ["▼", "green"] : ["▲", "orange"];
  return { text: `${arrow} ${formatNumber(change, 2, true)}`, color };
}

// The levels of support follow Burnham and Anderson (2002).
function describeDelta(model) {
  if (model.problem) return "cannot be ranked";
  if (model.rank === 1) return "the best of the set";
  if (model.delta < 2) return "within 2 of best";
  return model.delta < 4 ? "less support" : model.delta <= 10 ? "much less support" : "almost no support";
}

// Each `create…` function below builds a component's elements once. It returns `node`, their
// root, and `updateView(current, previous)`, which takes the current and previous models.

function createHeading(metadata, selectModel, selectCriterion) {
  let bestMask;
  const hasFixedTerms = metadata.terms.some((term) => !term.bit);
  const modelButtons = [
    createButton("", () => selectModel(0), hasFixedTerms ? "Fixed only" : metadata.emptyModelLabel),
    createButton("", () => selectModel(metadata.fullMask), "Full"),
    createButton("", () => selectModel(bestMask), "Best"),
  ];
  const criteria = Object.keys(metadata.criteria);
  const criterionButtons = criteria.map((name) =>
    createButton("", () => selectCriterion(name), name),
  );
  const createGroup = (ariaLabel, buttons) =>
    Object.assign(createDiv("aic-button-group", ...buttons), { role: "group", ariaLabel });
  const formula = createDiv("aic-formula");
  const updateView = (current) => {
    bestMask = current.ranking.bestMask;
    const terms = [...current.termLabels, ...metadata.formulaSuffix].join(" + ") || "1";
    setTextAndTooltip(formula, `${metadata.response} ~ ${terms}`);
    [0, metadata.fullMask, bestMask].forEach((mask, i) => {
      setProperty(modelButtons[i], "ariaPressed", String(mask === current.mask));
    });
    criteria.forEach((name, i) => {
      setProperty(criterionButtons[i], "ariaPressed", String(name === current.criterion));
    });
  };
  const groups = [
    createGroup("Go to a model", modelButtons),
    createGroup("Criterion", criterionButtons),
  ];
  return { node: createDiv("aic-heading", formula, ...groups), updateView };
}

function createTermSwitch(term, metadata, getModel, selectModel) {
  let toggledMask;
  const name = createSpan("aic-name");
  const coefficients = createSpan("aic-coefficients");
  const [conditionLabel, scoreChange] = [createSpan(""), createElement("b", "")];
  const prefix = createSpan("aic-change-prefix", term.bit ? "change " : "");
  const change = createSpan("aic-term-change", createSpan("", prefix, conditionLabel), scoreChange);
  const children = [createSpan("aic-thumb"), name, coefficients, change];
  const node = createButton("aic-term", () => selectModel(toggledMask), ...children);
  Object.assign(node, { role: "switch", ariaLabel: term.label, disabled: !term.bit });
  setTextAndTooltip(name, term.label);
  const updateView = (current) => {
    const isIncluded = current.hasTerm(term);
    toggledMask = isIncluded ? current.mask & ~term.dropMask : current.mask | term.addMask;
    const toggled = getModel(toggledMask);
    const { text, color } = formatScoreChange(toggled.score - current.score);
    const linkedTerms = metadata.terms.filter(
      (other) => other !== term && current.hasTerm(other) !== toggled.hasTerm(other),
    );
    let condition = isIncluded ? "if dropped" : "if added";
    if (linkedTerms.length) condition += ` with ${linkedTerms.length} more`;
    const outcome = toggled.problem ? "no score" : text || formatNumber(toggled.score);
    const values = term.columns.map(
      ([column, label]) => `${label} ${current.formatCoefficient(column)}`,
    );
    if (term.omittedColumnCount) values.push(`and ${term.omittedColumnCount} more`);
    setProperty(node, "ariaChecked", String(isIncluded));
    setProperty(scoreChange, "className", color);
    setText(conditionLabel, term.bit ? condition : "fixed");
    setText(scoreChange, term.bit ? outcome : "");
    setProperty(change, "title", linkedTerms.map((other) => other.label).join(", "));
    setTextAndTooltip(coefficients, isIncluded ? values.join(", ") : "left out");
    const changeText = `${change.firstChild.textContent} ${change.lastChild.textContent}`;
    node.ariaDescription = `${coefficients.textContent}; ${changeText}`;
  };
  return { node, updateView };
}

function createTermGrid(metadata, getModel, selectModel) {
  const { terms } = metadata;
  const switches = terms.map((term) => createTermSwitch(term, metadata, getModel, selectModel));
  const node = createDiv("aic-terms", ...switches.map((component) => component.node));
  const hasFactors = terms.some((term) => term.columns.length > 1);
  node.classList.toggle("long-names", metadata.hasLongNames);
  node.classList.toggle("factors", hasFactors);
  node.classList.toggle("spacious", terms.length <= 9 || hasFactors);
  const updateView = (current) => switches.forEach((component) => component.updateView(current));
  return { node, updateView };
}

function createReadouts(metadata) {
  const readouts = {};
  for (const key of ["score", "delta", "fit", "df", "weight", "rank"]) {
    const children = [createSpan(""), createElement("b", ""), createSpan("")];
    readouts[key] = createDiv("aic-readout foreground", ...children);
    readouts[key].dataset.readout = key;
  }
  const setReadout = (key, label, value, detail) => {
    [label, value, detail].forEach((text, i) => setTextAndTooltip(readouts[key].children[i], text));
    readouts[key].style.setProperty("--character-count", value.length); // sets the font size
  };
  const updateView = (current, previous) => {
    const { criterion, problem } = current;
    const change = formatScoreChange(current.score - previous?.score);
    const changeText = change.text ? `${change.text} last click` : "lower is better";
    const loglik = formatNumber(-current.minus2Loglik / 2);
    const weight = current.weight || problem ? formatNumber(current.weight, 3) : "< 0.001";
    const rank = problem ? "–" : formatNumber(current.rank, 0);
    setReadout("score", criterion, formatNumber(current.score), changeText);
    setProperty(readouts.score.lastChild, "className", `aic-score-change ${change.color}`);
    setReadout("delta", `Δ${criterion}`, formatNumber(current.delta), describeDelta(current));
    if (metadata.isLinear) {
      const r2 = `R² ${formatNumber(current.r2, 4)}`;
      setReadout("fit", "Adjusted R²", formatNumber(current.adjustedR2, 4), r2);
      setReadout("df", "df", String(current.df), `log L ${loglik}`);
    } else {
      setReadout("fit", "Log-likelihood", loglik, "the fit alone");
      setReadout("df", "df", String(current.df), "parameters");
    }
    setReadout("weight", "Weight", weight, "in this set");
    setReadout("rank", "Rank", rank, `of ${formatNumber(metadata.modelCount, 0)}`);
  };
  return { node: createDiv("aic-readouts", ...Object.values(readouts)), updateView };
}

function createScoreBars(getModel) {
  const bars = ["This model", "Best model"].map((label) => {
    const [lackOfFit, penalty] = [createDiv("aic-lack-of-fit"), createDiv("aic-penalty")];
    const [track, total] = [createDiv("aic-track", lackOfFit, penalty), createSpan("aic-total")];
    const node = createDiv("aic-bar", createSpan("", label), track, total);
    return { lackOfFit, penalty, total, node };
  });
  const legendItems = [
    ["minus2Loglik", "aic-lack-of-fit", "−2 log L"],
    ["penalty", "aic-penalty", "Penalty"],
  ].map(([property, className, label]) => {
    const [value, change] = [createElement("b", ""), createSpan("")];
    const children = [createSpan(className), createSpan("", label), value, change];
    return { property, value, change, node: createSpan("aic-legend-item", ...children) };
  });
  const axisNote = createSpan("aic-axis-note");
  const updateView = (current, previous) => {
    const [low, high] = current.ranking.barRange;
    [current, getModel(current.ranking.bestMask)].forEach((model, i) => {
      const formatWidth = (length) => formatPercent(model.problem ? 0 : length / (high - low));
      bars[i].lackOfFit.style.width = formatWidth(model.minus2Loglik - low);
      bars[i].penalty.style.width = formatWidth(model.penalty);
      setText(bars[i].total, formatNumber(model.score));
    });
    for (const item of legendItems) {
      const change = current[item.property] - previous?.[item.property];
      setText(item.value, formatNumber(current[item.property]));
      setText(item.change, Number.isFinite(change) ? `(${formatNumber(change, 2, true)})` : "");
    }
    setText(axisNote, `bars start at ${formatNumber(low, 0)}`);
  };
  const legend = createDiv("aic-legend", ...legendItems.map((item) => item.node), axisNote);
  return { node: createDiv("aic-score-bars", legend, ...bars.map((bar) => bar.node)), updateView };
}

function createNumberLine(metadata, getModel, selectModel) {
  const background = createDiv("");
  const marker = createDiv("aic-marker", createSpan(""));
  const previousMarker = createDiv("aic-previous-marker");
  const [caption, problem] = [createDiv("aic-caption"), createDiv("aic-problem")];
  let renderedCriterion;
  // The log1p scale expands small values of Δ, where the differences matter.
  const transformDelta = (delta) => Math.log1p(delta / metadata.linearThreshold);
  const normalizeDelta = (delta, ranking) =>
    transformDelta(delta) / transformDelta(ranking.deltaLimit);
  const renderBackground = ({ ranking, criterion }) => {
    const positionNode = (node, start, end) => {
      const left = normalizeDelta(start, ranking);
      node.style.left = formatPercent(left);
      if (end) node.style.width = formatPercent(normalizeDelta(end, ranking) - left);
      return node;
    };
    const bins = ranking.bins.map(([start, end, height, mask]) => {
      const bin = positionNode(createDiv("aic-bin"), start, end);
      bin.style.height = formatPercent(height);
      return Object.assign(bin, { title: "Show its best model", onclick: () => selectModel(mask) });
    });
    const dots = ranking.dots.map(([mask, row]) => {
      const model = getModel(mask);
      const dot = positionNode(createDiv("aic-dot"), model.delta);
      dot.style.bottom = `${3 + 9 * row}px`;
      const title = model.termLabels.join(" + ") || metadata.emptyModelLabel;
      return Object.assign(dot, { title, onclick: () => selectModel(mask) });
    });
    const ticks = ranking.ticks.map(([delta, label]) =>
      positionNode(createDiv("aic-tick", label), delta),
    );
    const bands = [
      positionNode(createDiv("aic-band near", createSpan("", "Δ below 2")), 0, 2),
      positionNode(createDiv("aic-band", createSpan("", "2 to 4")), 2, 4),
    ];
    background.replaceChildren(...bins, ...bands, ...dots, ...ticks);
    setTextAndTooltip(caption, ranking.caption);
    renderedCriterion = criterion;
  };
  const positionMarker = (node, model) => {
    setProperty(node, "hidden", !model || Boolean(model.problem));
    if (node.hidden) return;
    node.style.setProperty("--position", formatPercent(normalizeDelta(model.delta, model.ranking)));
  };
  const updateView = (current, previous) => {
    if (renderedCriterion !== current.criterion) renderBackground(current);
    positionMarker(marker, current);
    positionMarker(previousMarker, previous);
    setText(marker.firstChild, `This model: Δ ${formatNumber(current.delta)}`);
    setText(problem, current.problem && `This model cannot be ranked: ${current.problem}`);
  };
  const plotArea = createDiv("aic-plot-area", background, previousMarker, marker);
  return { node: createDiv("aic-number-line", plotArea, caption, problem), updateView };
}

// Stacks `components` in `node`, as one component.
function combineComponents(node, ...components) {
  node.append(...components.map((component) => component.node));
  const updateView = (...models) => components.forEach((item) => item.updateView(...models));
  return { node, updateView };
}

// Buttons that show one of `views`, by label. The stylesheet uses them only on a slide.
function createViewTabs(views) {
  const showView = (selected) =>
    Object.values(views).forEach(({ node }, i) => {
      node.toggleAttribute("data-inactive", i !== selected);
      buttons[i].ariaPressed = i === selected;
    });
  const buttons = Object.keys(views).map((label, i) => createButton("", () => showView(i), label));
  showView(0);
  return createDiv("aic-button-group aic-view-tabs", ...buttons);
}

function createFooter(metadata, tabs) {
  const liveRegion = Object.assign(createDiv("aic-live-region"), { role: "status" });
  const updateView = (current) => {
    const score = formatNumber(current.score);
    setText(liveRegion, `${current.criterion} ${score}, ${describeDelta(current)}`);
  };
  return { node: createDiv("aic-footer", tabs, metadata.footer, liveRegion), updateView };
}

// Returns the root `node` and `setState({ selected, criterion })`. `onChange` receives the same
// state after each click.
async function createExplorer(metadata, packedArrays, onChange = () => {}) {
  const arrays = await unpackArrays(packedArrays, metadata.layout);
  let current;
  const getModel = (mask, criterion = current.criterion) =>
    decodeModel(metadata, arrays, mask, criterion);
  const selectModel = (mask, criterion = current.criterion) => {
    renderModel(mask, criterion);
    // Messaging the kernel waits until the frame is painted.
    const reportState = () => onChange({ selected: current.termLabels, criterion: current.criterion });
    requestAnimationFrame(() => setTimeout(reportState));
  };
  const views = {
    Ranking: combineComponents(
      createDiv("aic-ranking-view"),
      createScoreBars(getModel),
      createNumberLine(metadata, getModel, selectModel),
    ),
    "Data and clicks": combineComponents(
      createDiv("aic-plots-view"),
      createDataPlots(metadata),
      createTrace(metadata, getModel, selectModel),
    ),
  };
  const components = [
    createHeading(metadata, selectModel, (criterion) => selectModel(current.mask, criterion)),
    createTermGrid(metadata, getModel, selectModel),
    createReadouts(metadata),
    combineComponents(createDiv("aic-views"), ...Object.values(views)),
    createFooter(metadata, createViewTabs(views)),
  ];
  function renderModel(mask, criterion) {
    if (mask === current?.mask && criterion === current.criterion) return;
    // Scores under different criteria are not comparable.
    const previous = criterion === current?.criterion ? current : undefined;
    current = getModel(mask, criterion);
    for (const component of components) component.updateView(current, previous);
  }
  function setState({ selected, criterion }) {
    const terms = metadata.terms.filter((term) => selected.includes(term.label));
    const mask = terms.reduce((bits, term) => bits | term.bit, 0);
    renderModel(mask, criterion);
  }
  const className = "aic aic-card aic-explorer mathjax_ignore";
  const node = createDiv(className, ...components.map((component) => component.node));
  node.dataset.lmSuppressShortcuts = "true"; // otherwise JupyterLab intercepts Enter
  return { node, setState };
}

// The entry point in a notebook. anywidget calls it, and synchronises `model` with Python.
async function render({ model, el }) {
  const saveState = ({ selected, criterion }) => {
    model.set("selected", selected);
    model.set("criterion", criterion);
    model.save_changes();
  };
  const [metadata, packedArrays] = [model.get("_metadata"), model.get("_packed_arrays")];
  const { node, setState } = await createExplorer(metadata, packedArrays, saveState);
  const loadState = () =>
    setState({ selected: model.get("selected"), criterion: model.get("criterion") });
  model.on("change:selected", loadState);
  model.on("change:criterion", loadState);
  loadState();
  el.append(node);
}

// The entry point on a page with no kernel. `packedArrays` is base64.
async function replaceFallback(container, { metadata, packedArrays, ...state }) {
  const bytes = Uint8Array.from(atob(packedArrays), (character) => character.charCodeAt(0));
  const { node, setState } = await createExplorer(metadata, bytes);
  setState(state);
  container.querySelector(".aic-card").replaceWith(node);
}
