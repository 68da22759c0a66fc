// Drives a panel from the states that standalone.py rendered. `offsets[state][action]` is the
// distance to the next state: 0 marks an input's current value, and null an omitted state.

async function unpackStates(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

// `offsets` starts at the input's first action.
function updateInput(input, offsets) {
  if (input.type === "range") {
    input.value = offsets.indexOf(0);
    const label = JSON.parse(input.dataset.labels)[input.value];
    input.ariaValueText = input.nextElementSibling.textContent = label;
  } else if (input.type === "checkbox") {
    input.checked = offsets[1] === 0;
    input.ariaDisabled = offsets[Number(!input.checked)] === null;
  } else {
    if (input.ariaPressed) input.ariaPressed = offsets[0] === 0;
    input.ariaDisabled = offsets[0] === null;
  }
}

function getActionIndex(input) {
  const position = { range: input.valueAsNumber, checkbox: Number(input.checked) }[input.type];
  return Number(input.dataset.action) + (position ?? 0);
}

async function activatePanel(container, base64) {
  const { fragments, outputs, offsets } = await unpackStates(base64);
  const inputs = container.querySelectorAll("[data-action]");
  const output = container.querySelector(".aic-output");
  const limitNote = container.querySelector(".aic-limit");
  let state = 0;

  function renderState() {
    const html = outputs[state].map((index) => fragments[index]).join("");
    const scrollLeft = output.querySelector(".aic-scroll")?.scrollLeft;
    output.innerHTML = html;
    if (scrollLeft) output.querySelector(".aic-scroll")?.scrollTo(scrollLeft, 0);
    for (const input of inputs) updateInput(input, offsets[state].slice(input.dataset.action));
  }
  function applyAction({ currentTarget }) {
    const offset = offsets[state][getActionIndex(currentTarget)];
    limitNote.textContent = offset === null ? limitNote.dataset.message : "";
    state += offset ?? 0;
    renderState();
  }
  for (const input of inputs) {
    input.addEventListener(input.type === "button" ? "click" : "input", applyAction);
  }
  renderState();
  container.querySelector("fieldset").disabled = false;
}
