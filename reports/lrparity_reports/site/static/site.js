// Adds filters and copy buttons. Every page reads without it.
"use strict";

function addCopyButton(block) {
  const code = block.querySelector("code");
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code); // Plain HTTP has no clipboard.
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  block.append(button);
}

function revealTarget() {
  const fold = document.getElementById(location.hash.slice(1))?.closest("details");
  for (let each = fold; each; each = each.parentElement.closest("details")) each.open = true;
  fold?.scrollIntoView();
}

function mentions(texts, query) {
  const text = texts.join(" ").toLowerCase();
  return query.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

function admits(choice, framework) {
  return !choice.has("framework") || choice.getAll("framework").includes(framework);
}

// The matrix's filters travel down to its cells and schedules, and back.
function keepFilters() {
  for (const link of document.querySelectorAll("a[data-keeps]")) link.search = location.search;
}

// A cell's page opens with the verdict that its tile had.
function showView(ledes) {
  const choice = new URLSearchParams(location.search);
  const [mode, place] = ["mode", "place"].map((name) => choice.get(name) ?? "");
  const having = (...view) => ledes.find((lede) => lede.dataset.views.includes(JSON.stringify(view)));
  const chosen = having(mode, place) ?? having("other", "other");
  for (const lede of ledes) lede.hidden = lede !== chosen;
  const words = [mode && `in ${mode} mode`, place && `on the ${place.toUpperCase()}`].filter(Boolean);
  if (!words.length) return;
  chosen.querySelector(".narrowing").textContent = `Only ${words.join(" and ")}:`;
  document.getElementById("whole").hidden = false;
}

// Each filter shows what matches the choice, and returns the things that it chose among.
function matrixFilter(table, views) {
  const heads = [...table.tHead.rows[0].cells].slice(1);
  const rows = [...table.tBodies[0].rows];
  const textOf = (part) => `${part.dataset.keywords ?? ""} ${part.textContent}`;
  return (choice) => {
    const place = views.places.indexOf(choice.get("place") ?? "");
    const modes = views.columns.map((column) =>
      admits(choice, column.framework) ? column.modes.indexOf(choice.get("mode") ?? "") : -1,
    );
    heads.forEach((head, column) => (head.hidden = modes[column] < 0));
    rows.forEach((row, index) => {
      row.hidden = true;
      [...row.cells].slice(1).forEach((cell, column) => {
        cell.hidden = modes[column] < 0;
        if (cell.hidden) return;
        const [state, ...words] = views.faces[views.cells[index][column][modes[column]][place]];
        const tile = cell.firstElementChild;
        words.forEach((word, part) => (tile.children[part].textContent = word));
        const texts = [row.dataset.keywords, ...[row.cells[0], heads[column], cell].map(textOf)];
        const matches =
          [null, state].includes(choice.get("verdict")) && mentions(texts, choice.get("q") ?? "");
        tile.className = `tile ${state}${matches ? "" : " dimmed"}`;
        tile.title = words[2];
        row.hidden &&= !matches;
      });
    });
    return rows;
  };
}

function listFilter(choice) {
  const items = [...document.querySelectorAll("[data-framework]")];
  const version = form.elements.version?.selectedOptions[0].dataset.place;
  for (const item of items) {
    item.hidden = !(
      mentions([item.dataset.keywords, item.textContent], choice.get("q") ?? "") &&
      admits(choice, item.dataset.framework) &&
      [null, item.dataset.kind].includes(choice.get("kind")) &&
      (!version || item.dataset.version.split(" ").includes(version))
    );
    const marks = item.querySelectorAll(".strip i");
    marks.forEach((mark, place) => mark.classList.toggle("chosen", String(place) === version));
  }
  for (const section of document.querySelectorAll("section")) {
    section.hidden = !section.querySelector("[data-framework]:not([hidden])");
  }
  return items;
}

function startFilters(form, filter) {
  function apply() {
    const choice = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    const things = filter(choice);
    const shown = things.filter((thing) => !thing.hidden).length;
    form.querySelector("output").textContent = `${shown} of ${things.length} ${form.dataset.noun}`;
    form.querySelector("button").hidden = !String(choice);
    document.getElementById("empty").hidden = shown > 0;
    return choice;
  }

  function fill(choice) {
    for (const field of form.querySelectorAll("[name]")) {
      if (field.type === "checkbox") {
        field.checked = choice.getAll(field.name).includes(field.value);
      } else {
        field.value = choice.get(field.name) ?? "";
        if (field.selectedIndex < 0) field.value = "";
      }
    }
  }

  function applyAndRemember() {
    const address = new URL(location);
    address.search = apply();
    history.replaceState(null, "", address);
    keepFilters();
  }

  form.addEventListener("input", applyAndRemember);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    fill(new URLSearchParams());
    applyAndRemember();
    form.elements.q.focus();
  });
  fill(new URLSearchParams(location.search));
  form.hidden = false;
  applyAndRemember();
}

document.querySelectorAll(".code").forEach(addCopyButton);
addEventListener("hashchange", revealTarget);
revealTarget();
keepFilters();

const ledes = [...document.querySelectorAll("[data-views]")];
if (ledes.length) showView(ledes);

const form = document.querySelector("form.filters");
const views = document.querySelector("script#views");
if (form) {
  const table = document.getElementById("matrix");
  startFilters(form, views ? matrixFilter(table, JSON.parse(views.textContent)) : listFilter);
}
