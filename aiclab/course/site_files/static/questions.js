// The predictions and tasks of a lesson page. Python computed every reply (aiclab/tutor/lookup.py);
// this script looks one up, hides what follows an open prediction, and stores the reader's answers.
(() => {
  const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
  const selectAll = (selector, root = document) => [...root.querySelectorAll(selector)];
  const createElement = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const getTable = (form) => JSON.parse(form.dataset.table);
  const getStorageKey = (pathname) => `aiclab:${pathname.replace(/\.html$/, "")}`;
  const createProgress = () => ({ schema_version: 1, predictions: {}, tasks: {} });

  // A browser may deny access to localStorage. Progress then lasts until the page closes.
  function loadProgress(pathname) {
    try {
      return { ...createProgress(), ...JSON.parse(localStorage.getItem(getStorageKey(pathname))) };
    } catch {
      return createProgress();
    }
  }

  function saveProgress() {
    try {
      localStorage.setItem(getStorageKey(location.pathname), JSON.stringify(progress));
    } catch {}
  }

  function lookUpNumbers({ rules, unreadable }, texts) {
    const decimals = texts.map((text) => text.trim().replace("−", "-"));
    const numbers = decimals.map((text) => (DECIMAL.test(text) ? Number(text) : NaN));
    const isInRanges = (ranges, index) =>
      ranges.some(([low, high]) => low <= numbers[index] && numbers[index] <= high);
    const reply = rules.find((rule) => rule.ranges.every(isInRanges))?.reply ?? unreadable;
    return { ...reply, html: reply.html.replace(/\{(\d)\}/g, (_, index) => numbers[index]) };
  }

  function lookUpChoices({ replies, hints, expected }, chosen) {
    const matchCount = chosen.filter((choice) => expected?.includes(choice)).length;
    return replies[chosen.join()] ?? hints?.[`${matchCount},${chosen.length - matchCount}`];
  }

  function showReply(form, reply) {
    form.querySelector(".aiclab-reply").innerHTML = reply?.html ?? "";
    form.dataset.kind = reply?.kind ?? "";
  }

  const readAttempt = (form) =>
    selectAll("input[type=text], input:checked", form).map((input) => input.value);

  function restoreTask(form) {
    const attempt = progress.tasks[form.dataset.name];
    selectAll("input", form).forEach((input, index) => {
      if (input.type === "text") input.value = attempt?.[index] ?? "";
      else input.checked = attempt?.includes(input.value) ?? false;
    });
    const table = getTable(form);
    showReply(form, attempt && (table.rules ? lookUpNumbers : lookUpChoices)(table, readAttempt(form)));
  }

  function getChosenLetter(form) {
    const letter = progress.predictions[form.dataset.name];
    return letter && letter in getTable(form) ? letter : undefined;
  }

  // Make the options of the list above the buttons their labels.
  function moveOptionsIntoButtons(form) {
    const list = form.closest(".cell").previousElementSibling;
    const buttons = selectAll("button", form);
    if (!list?.matches("ul") || list.children.length !== buttons.length) return;
    buttons.forEach((button, index) => {
      const item = list.children[index];
      button.replaceChildren(...(item.querySelector("p") ?? item).childNodes);
    });
    list.remove();
  }

  // An open prediction hides everything from its buttons to the first h2 after its reveal.
  function hideAnswers() {
    const openNames = new Set();
    const revealedNames = new Set();
    for (const block of selectAll("article section > :not(section)")) {
      if (block.matches("h2")) revealedNames.forEach((name) => openNames.delete(name));
      block.classList.toggle("aiclab-hidden", openNames.size > 0 && !block.matches("h2"));
      const form = block.querySelector(".aiclab-prediction, .aiclab-reveal");
      if (!form || getChosenLetter(form)) continue;
      (form.matches(".aiclab-reveal") ? revealedNames : openNames).add(form.dataset.name);
    }
  }

  function updatePage() {
    for (const form of selectAll(".aiclab-prediction, .aiclab-reveal")) {
      const letter = getChosenLetter(form);
      showReply(form, letter && getTable(form)[letter]);
      for (const button of selectAll("button", form)) {
        button.ariaPressed = button.value === letter;
        button.ariaDisabled = Boolean(letter);
      }
    }
    hideAnswers();
    progress.total = questions.length;
    progress.done = selectAll(".aiclab-prediction[data-kind=info], .aiclab-task[data-kind=correct]").length;
    status.textContent = `${progress.done} of ${progress.total} questions done. `;
    clearButton.hidden = !Object.keys({ ...progress.predictions, ...progress.tasks }).length;
    showLessonCounts();
  }

  function showLessonCounts() {
    for (const link of selectAll(".sidebar-tree a, .toctree-wrapper a")) {
      const { done, total } = link.pathname === location.pathname ? progress : loadProgress(link.pathname);
      link.querySelector(".aiclab-count")?.remove();
      const textContent = done === total ? " ✓" : ` ${done}/${total}`;
      if (done) link.append(createElement("small", { className: "aiclab-count", textContent }));
    }
  }

  function changeProgress(applyChange) {
    applyChange();
    updatePage();
    saveProgress();
  }

  // A link into a hidden part leads to the prediction that hides it.
  function redirectHiddenTarget() {
    const target = document.querySelector(":target");
    if (!target?.closest(".aiclab-hidden") && !target?.firstElementChild?.matches(".aiclab-hidden")) return;
    const isBefore = (form) => form.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_FOLLOWING;
    const form = selectAll(".aiclab-prediction[data-kind='']").findLast((f) => isBefore(f) && f.checkVisibility());
    form?.scrollIntoView({ block: "center" });
  }

  let progress = loadProgress(location.pathname);
  const questions = selectAll(".aiclab-prediction, .aiclab-task");
  const status = createElement("span");
  const clearButton = createElement("button", { textContent: "Clear my answers" });
  if (!questions.length) return showLessonCounts();

  for (const form of selectAll(".aiclab-prediction")) {
    moveOptionsIntoButtons(form);
    form.onclick = ({ target }) => {
      const letter = target.closest("button")?.value;
      if (!letter || getChosenLetter(form)) return;
      changeProgress(() => (progress.predictions[form.dataset.name] = letter));
    };
  }
  for (const form of selectAll(".aiclab-task")) {
    restoreTask(form);
    form.onsubmit = (event) => {
      event.preventDefault();
      changeProgress(() => {
        progress.tasks[form.dataset.name] = readAttempt(form);
        restoreTask(form);
      });
    };
  }
  clearButton.onclick = () =>
    changeProgress(() => {
      progress = createProgress();
      selectAll(".aiclab-task").forEach(restoreTask);
    });
  const summary = createElement("p", { className: "aiclab-progress" });
  summary.append(status, clearButton);
  document.querySelector("article h1").after(summary);
  updatePage();
  addEventListener("hashchange", redirectHiddenTarget);
  addEventListener("load", redirectHiddenTarget);
})();
