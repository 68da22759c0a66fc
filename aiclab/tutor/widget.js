// Shows the HTML that Python rendered for a prediction, and reports a click on one of its buttons.
function render({ model, el }) {
  function updateContent() {
    const focusedLetter = el.querySelector("button:focus")?.value;
    el.innerHTML = model.get("html");
    if (focusedLetter) el.querySelector(`button[value="${focusedLetter}"]`).focus();
  }
  el.classList.add("aiclab-prediction");
  el.addEventListener("click", ({ target }) => {
    if (target.matches("button")) model.send({ letter: target.value });
  });
  model.on("change:html", updateContent);
  updateContent();
}

export default { render };
