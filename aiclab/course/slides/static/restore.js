// The Restore widgets command. A widget lives in the kernel, so a saved one reopens as an error.
const COMMAND = "aiclab:restore-widgets";
const BUTTON_CLASS = "aiclab-restore";
// The widget manager leaves bare text where it has no model, and marks a view whose kernel stopped.
const DEAD_WIDGETS = [
  ".jp-OutputArea-output.jupyter-widgets:not(:has(> :not(.aiclab-restore)))",
  ".jp-OutputArea-output:has(> .jupyter-widgets-disconnected)",
].join();

// Unlike Run All, this continues past a cell that fails, and stops where the student stopped.
async function rerunCells({ content, sessionContext }) {
  await sessionContext.ready;
  if (!sessionContext.session?.kernel) await sessionContext.startKernel();
  const cells = content.widgets.filter(({ model }) => model.type === "code");
  const lastIndex = cells.findLastIndex(({ model }) => model.executionCount || model.outputs.length);
  for (const cell of cells.slice(0, lastIndex + 1)) await cell.constructor.execute(cell, sessionContext);
}

export function addRestoreCommand({ commands, shell }) {
  const runningPanels = new Set();
  commands.addCommand(COMMAND, {
    label: "Restore widgets",
    caption: "Run the cells again, as far as the last one that you ran",
    async execute() {
      const panel = shell.currentWidget;
      if (runningPanels.has(panel)) return;
      runningPanels.add(panel);
      panel.node.classList.add("aiclab-restoring");
      try {
        await rerunCells(panel);
      } finally {
        runningPanels.delete(panel);
        panel.node.classList.remove("aiclab-restoring");
      }
    },
  });

  function updateButtons() {
    for (const button of document.querySelectorAll(`.${BUTTON_CLASS}`)) {
      if (!button.parentNode.matches(DEAD_WIDGETS)) button.remove();
    }
    for (const output of document.querySelectorAll(DEAD_WIDGETS)) {
      if (output.querySelector(`.${BUTTON_CLASS}`) || !output.closest(".jp-Notebook")) continue;
      const button = Object.assign(document.createElement("button"), {
        className: `${BUTTON_CLASS} jp-mod-styled jp-mod-accept`,
        textContent: "Restore widgets",
        onclick: () => commands.execute(COMMAND),
      });
      if (output.childElementCount) output.prepend(button);
      else output.replaceChildren("This widget stopped with its kernel. ", button);
    }
  }
  // Polling costs less than observing every mutation of a notebook.
  setInterval(updateButtons, 500);
}
