// A JupyterLab extension that fits jupyterlab-deck to the lessons. It adds the Present and Restore
// widgets buttons, and makes one key press one step. It is plain JavaScript, so it needs no build:
// the last lines register it as a module federation container.
(() => {
  const BASE_URL = document.currentScript.src;
  const DECK_SETTINGS_ID = "@deathbeds/jupyterlab-deck:plugin";
  const PAGE_KEYS = { PageDown: "forward", PageUp: "back" };
  const ARROW_KEYS = { ArrowRight: "forward", ArrowLeft: "back" };
  const SCROLL_KEYS = { ArrowDown: 120, ArrowUp: -120 }; // pixels
  const TEXT_INPUTS =
    ".cm-editor, textarea, [contenteditable=true], input:not([type=checkbox], [type=radio], [type=range])";
  const CONTROLS = "button, input, select, summary, [role=slider]";
  const CLEAR_PREDICTIONS_CODE = "getattr(globals().get('tutor'), 'clear_predictions', tuple)()";

  const getDeck = () => document.querySelector(".jp-Deck");

  function closeDetails() {
    for (const details of document.querySelectorAll(".jp-Deck details[open]")) details.open = false;
  }

  // The deck saves "active" as a user setting, which would start slides in every other browser.
  function keepDeckStateInMemory(settings) {
    const [save, fetch] = [settings.save.bind(settings), settings.fetch.bind(settings)];
    let sessionText;
    settings.save = (id, text) => {
      if (id !== DECK_SETTINGS_ID) return save(id, text);
      sessionText = text;
      return save(id, text.replace(/"active":\s*true/, '"active": false'));
    };
    settings.fetch = async (id) => {
      const plugin = await fetch(id);
      return id === DECK_SETTINGS_ID && sessionText ? { ...plugin, raw: sessionText } : plugin;
    };
  }

  function addPresentation({ commands, shell }, { SlideLayout, getVisibleCells }) {
    const layout = new SlideLayout();
    const resizeObserver = new ResizeObserver(() => requestAnimationFrame(() => layout.update()));
    let restoreWindowing = () => {};
    let navigation = Promise.resolve();

    async function stepDeck(direction) {
      const notebook = shell.currentWidget.content;
      closeDetails();
      notebook.mode = "command";
      if (!layout.turnPage(direction)) {
        // The deck stops at every cell, even one that is already showing.
        const previousCells = getVisibleCells();
        const hasMoved = () => getVisibleCells().at(-1) !== previousCells.at(-1);
        let index;
        while (index !== notebook.activeCellIndex && !hasMoved()) {
          index = notebook.activeCellIndex;
          await commands.execute(`deck:${direction}`);
        }
        const firstNewCell = getVisibleCells().find((cell) => !previousCells.includes(cell));
        if (hasMoved()) layout.showPage(direction === "forward" ? firstNewCell : undefined);
      }
      // The focus must stay in a displayed cell, or the notebook stops receiving keys.
      const isDisplayed = ({ node }) => getVisibleCells().includes(node) && node.checkVisibility();
      notebook.activeCellIndex = notebook.widgets.findLastIndex(isDisplayed);
      notebook.activeCell.node.focus({ preventScroll: true });
      notebook.outerNode.scrollTop = 0;
    }

    // Steps run one at a time, so that quick key presses do not interleave.
    function navigateDeck(direction) {
      navigation = navigation.then(() => stepDeck(direction)).catch(console.error);
    }

    // The deck needs every cell in the DOM, but windowing omits off-screen cells.
    function updateWindowing() {
      restoreWindowing();
      restoreWindowing = () => {};
      const notebook = shell.currentWidget?.content;
      if (!document.body.dataset.jpDeckMode || !notebook?.notebookConfig) return;
      const originalConfig = notebook.notebookConfig;
      notebook.notebookConfig = { ...originalConfig, windowingMode: "none" };
      for (const node of [notebook.viewportNode, notebook.node]) resizeObserver.observe(node);
      for (const { node } of notebook.widgets) {
        for (const details of node.querySelectorAll("details[open]")) details.open = false;
      }
      restoreWindowing = () => {
        resizeObserver.disconnect();
        if (!notebook.isDisposed) notebook.notebookConfig = originalConfig;
      };
    }
    new MutationObserver(updateWindowing).observe(document.body, {
      attributeFilter: ["data-jp-deck-mode"],
    });
    shell.currentChanged?.connect(updateWindowing);

    function interceptEvent(event, action) {
      event.preventDefault();
      event.stopPropagation();
      action();
    }

    function handleKeyDown(event) {
      const { target, key } = event;
      if (!getDeck() || event.ctrlKey || event.metaKey || event.altKey) return;
      if (target.closest(".jp-Dialog, .lm-CommandPalette")) return;
      if (key in PAGE_KEYS) return interceptEvent(event, () => navigateDeck(PAGE_KEYS[key]));
      if (getDeck().contains(target) && target.closest(`${TEXT_INPUTS}, ${CONTROLS}`)) layout.freeze();
      if (target.closest(TEXT_INPUTS)) return;
      if (key === "Escape") return interceptEvent(event, () => commands.execute("deck:stop"));
      if (key in ARROW_KEYS) return interceptEvent(event, () => navigateDeck(ARROW_KEYS[key]));
      if (key === " " && !(getDeck().contains(target) && target.closest(CONTROLS))) {
        return interceptEvent(event, () => navigateDeck(event.shiftKey ? "back" : "forward"));
      }
      // Up and Down adjust a slider or a list. Elsewhere JupyterLab would select another cell.
      if (!(key in SCROLL_KEYS) || target.closest("[role=slider]")) return;
      if (target.closest("select, [type=range], [type=radio]")) return event.stopPropagation();
      interceptEvent(event, () => shell.currentWidget.content.outerNode.scrollBy(0, SCROLL_KEYS[key]));
    }

    function handleClick(event) {
      const button = event.target.closest?.(".jp-Deck-Remote button");
      for (const direction of ["forward", "back"]) {
        const arrowSelector = `.jp-deck-mod-direction-${direction}`;
        if (getDeck() && (button?.matches(arrowSelector) || button?.querySelector(arrowSelector))) {
          interceptEvent(event, () => navigateDeck(direction));
        }
      }
    }

    function handlePointerDown({ target }) {
      if (target.closest?.(".jp-Deck .jp-Cell")) layout.freeze();
    }

    function handleToggle({ target }) {
      if (!target.matches(".jp-Deck details[open]")) return;
      layout.update();
      target.scrollIntoView({ block: "nearest" });
    }
    window.addEventListener("keydown", handleKeyDown, true);
    window.addEventListener("click", handleClick, true);
    window.addEventListener("toggle", handleToggle, true);
    window.addEventListener("pointerdown", handlePointerDown, true);

    commands.addCommand("aiclab:present", {
      label: "Present",
      caption: "Run every cell, and show the notebook as slides",
      async execute() {
        const { content, sessionContext } = shell.currentWidget;
        await sessionContext.ready;
        sessionContext.session?.kernel?.requestExecute({ code: CLEAR_PREDICTIONS_CODE, silent: true });
        const execution = commands.execute("notebook:run-all-cells");
        content.activeCellIndex = 0;
        await commands.execute("deck:start");
        layout.showPage(getVisibleCells()[0]);
        content.activeCell.node.focus();
        await execution;
      },
    });
  }

  async function activate(app) {
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet" });
    document.head.append(Object.assign(link, { href: new URL("slides.css", BASE_URL) }));
    keepDeckStateInMemory(app.serviceManager.settings);
    const importModule = (name) => import(new URL(name, BASE_URL));
    const [layout, restore] = await Promise.all(["layout.js", "restore.js"].map(importModule));
    addPresentation(app, layout);
    restore.addRestoreCommand(app);
  }

  const plugin = { id: "aiclab-slides:plugin", autoStart: true, activate };
  (window._JUPYTERLAB ??= {})["aiclab-slides"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
