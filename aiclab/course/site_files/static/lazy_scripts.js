// Loads a widget's script when the widget nears the viewport. site_widgets.py leaves a
// <template data-script> in its position. A script element works from file://, unlike fetch.
(() => {
  const baseUrl = document.currentScript.src;

  function loadScript(container) {
    const placeholder = container.querySelector(":scope > template[data-script]");
    const script = document.createElement("script");
    script.src = new URL(placeholder.dataset.script, baseUrl);
    script.onload = () => (container.tabIndex = -1);
    script.onerror = () => container.prepend("This widget did not load. Reload the page to retry.");
    placeholder.replaceWith(script);
  }

  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        observer.unobserve(target);
        loadScript(target);
      }
    },
    { rootMargin: "600px" },
  );

  document.addEventListener("DOMContentLoaded", () => {
    for (const { parentNode } of document.querySelectorAll("template[data-script]")) {
      parentNode.tabIndex = 0; // so that Tab scrolls to a widget that has no active control yet
      observer.observe(parentNode);
    }
  });
})();
