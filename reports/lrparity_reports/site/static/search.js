// The search box of every page. It loads its index when it is first used.
"use strict";

function startSearch(finder) {
  const MOST = 12;
  const [input, found, list] = ["input", "#found", "ul"].map((each) => finder.querySelector(each));
  const make = (tag, fields) => Object.assign(document.createElement(tag), fields);

  // An entry whose name is asked for comes before one that only mentions the words.
  function matching(query) {
    const words = query.toLowerCase().split(/[\s.]+/);
    const closeness = ([name]) => {
      const own = name.toLowerCase();
      return words.includes(own) || own === query.toLowerCase() ? 2 : +words.some((word) => own.includes(word));
    };
    const hits = window.searchIndex.filter(([name, remark, , more]) => mentions([name, remark, more], query));
    return hits.sort((one, other) => closeness(other) - closeness(one));
  }

  function item([name, remark, page]) {
    const link = make("a", { href: finder.dataset.root + page, textContent: `${name} ` });
    link.append(make("small", { textContent: remark }));
    const line = make("li");
    line.append(link);
    return line;
  }

  function show() {
    const query = input.value.trim();
    found.hidden = !query || !window.searchIndex;
    const hits = found.hidden ? [] : matching(query);
    const count = hits.length > MOST ? `The first ${MOST} of ${hits.length}` : `${hits.length} found`;
    finder.querySelector("output").textContent = hits.length ? count : "Nothing found";
    list.replaceChildren(...hits.slice(0, MOST).map(item));
  }

  function load() {
    document.head.append(make("script", { src: `${finder.dataset.root}static/search-index.js`, onload: show }));
  }

  input.addEventListener("focus", load, { once: true });
  input.addEventListener("focus", show);
  input.addEventListener("input", show);
  finder.addEventListener("submit", (event) => {
    event.preventDefault();
    list.querySelector("a")?.click();
  });
  finder.addEventListener("keydown", (event) => {
    const stops = [input, ...list.querySelectorAll("a")];
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + move]?.focus();
    } else if (event.key === "Escape") {
      input.focus();
      found.hidden = true;
    }
  });
  for (const kind of ["focusin", "pointerdown"]) {
    addEventListener(kind, (event) => finder.contains(event.target) || (found.hidden = true));
  }
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select")) return;
    event.preventDefault();
    input.focus();
  });
  finder.hidden = false;
}

startSearch(document.querySelector(".finder"));
