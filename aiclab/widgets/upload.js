// A button that sends one file to Python. For a file over `max_bytes` it sends only the name
// and size, because Jupyter silently drops an oversized message.
function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  const button = Object.assign(document.createElement("button"), {
    className: "jupyter-button widget-upload",
    textContent: "Upload a file",
  });
  button.onclick = () => input.click();
  input.onchange = async () => {
    const [file] = input.files;
    if (!file) return;
    const content = file.size <= model.get("max_bytes") ? [await file.arrayBuffer()] : [];
    model.send({ name: file.name, size: file.size }, undefined, content);
    input.value = ""; // so that choosing the same filename again fires "change"
  };
  el.append(input, button);
}

export default { render };
