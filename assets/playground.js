// Runs once in each of the playground's gr.HTML components, which supply `element`, `trigger` and `watch`.
const motion = matchMedia("(prefers-reduced-motion: reduce)").matches ? "auto" : "smooth";
const openFolds = new Set();

function showResult() {
  const result = document.getElementById("result");
  const top = result.getBoundingClientRect().top;
  if (top < 0 || top > innerHeight / 2) result.scrollIntoView({ behavior: motion });
}

async function copy(link) {
  try {
    await navigator.clipboard.writeText(link.href);
    link.textContent = "Copied";
  } catch {
    // Plain http and some frames have no clipboard.
    history.replaceState(null, "", link.href);
    link.textContent = "Right-click to copy";
  }
  setTimeout(() => (link.textContent = "Copy link"), 2500);
}

element.addEventListener("click", (event) => {
  const target = event.target.closest("[data-act], [data-jump], [data-copy], summary");
  if (!target) return;
  if (target.matches("summary")) {
    const fold = target.parentElement;
    openFolds[fold.open ? "delete" : "add"](fold.dataset.key);
    return;
  }
  event.preventDefault();
  if (target.matches("[data-copy]")) return copy(target);
  if (target.matches("[data-jump]")) {
    const panel = element.querySelector(`[data-step="${target.dataset.jump}"]`);
    panel.focus({ preventScroll: true });
    return panel.scrollIntoView({ behavior: motion });
  }
  const field = target.closest("[data-form]")?.querySelector("textarea, input");
  trigger("click", { act: target.dataset.act, value: (field ?? target).value });
  // The button is about to go, and would take the keyboard's place with it.
  (target.closest(".swap") ?? target.closest(".trace"))?.focus({ preventScroll: true });
  if (target.dataset.act !== "swap") showResult();
});

element.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-form] input")) {
    event.target.closest("[data-form]").querySelector("[data-act]").click();
  }
});

// Gradio patches the old elements into the new HTML, which closes folds and leaves typed text in a box.
let state, guidance;
watch("value", () => {
  for (const fold of element.querySelectorAll("details")) fold.open = openFolds.has(fold.dataset.key);
  const editor = element.querySelector("textarea");
  if (editor && editor.defaultValue !== guidance) editor.value = guidance = editor.defaultValue;

  const banner = element.querySelector(".banner");
  if (!banner) return;
  const busy = (name) => name === "queued" || name === "running";
  if (busy(banner.dataset.state) && !busy(state) && !element.querySelector(".swap")) showResult();
  state = banner.dataset.state;
  markExample();
});

function markExample() {
  const link = document.querySelector("#result [data-copy]")?.getAttribute("href");
  for (const button of document.querySelectorAll("#gallery [data-act]")) {
    button.setAttribute("aria-current", link === `?example=${button.value}`);
  }
}
markExample();
