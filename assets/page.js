// Runs once, in the masthead. Each history entry remembers its tabs, so that Reload and Back return to them.
const tabButtons = () => [...document.querySelectorAll("#tabs [role=tab]")].filter((tab) => tab.offsetParent);
const openTabs = () => tabButtons().filter((tab) => tab.ariaSelected === "true").map((tab) => tab.textContent.trim());
let restoring = true;

async function restoreTabs() {
  restoring = true;
  for (const name of history.state?.tabs ?? []) {
    // An inner tab is drawn only once its outer one is open.
    for (let tries = 0; tries < 100 && !openTabs().includes(name); tries++) {
      tabButtons().find((tab) => tab.textContent.trim() === name)?.click();
      await new Promise((done) => setTimeout(done, 50));
    }
  }
  restoring = false;
  recordTabs();
}

function recordTabs() {
  const [tabs, before] = [openTabs(), history.state?.tabs];
  if (restoring || !tabs.length || String(tabs) === String(before)) return;
  history[before && before[0] !== tabs[0] ? "pushState" : "replaceState"]({ tabs }, "");
}

new MutationObserver(recordTabs).observe(document.body, { subtree: true, attributeFilter: ["aria-selected"] });
addEventListener("click", recordTabs, true);
addEventListener("popstate", restoreTabs);
// A long link keeps its prompt after "#", and a browser does not load the page again for that alone.
addEventListener("hashchange", () => location.hash.includes("prompt=") && location.reload());
restoreTabs();

// Gradio opens a dropdown a moment after any key, which for Tab is after the focus has left it.
addEventListener("keydown", (event) => event.key === "Tab" && event.target.role === "combobox" && event.stopPropagation(), true);
