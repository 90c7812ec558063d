/** The Sort tab's piles: selecting, dragging and the keys. The class buttons act on the selection, or else the question. */
(() => {
  const [TYPE, ANSWERED_MS] = ["application/x-lens-files", 4000];
  const selected = new Set();
  let [anchor, answered, watched] = [null, { key: "", at: 0 }, null];

  const board = () => document.querySelector("#sort-board .sorting");
  const side = () => board()?.querySelector(".question");
  const tilesIn = (part) => [...part.querySelectorAll(".pick[data-key]")];
  const tileAt = (target) => target.closest?.("#sort-board .pick[data-key]");

  /** Also after each drawing, which puts the marks back as the server has them. */
  function mark() {
    if (!side()) return;
    const tiles = tilesIn(board());
    const present = new Set(tiles.map((tile) => tile.dataset.key));
    for (const key of selected) if (!present.has(key)) selected.delete(key);
    for (const tile of tiles) tile.ariaSelected = String(selected.has(tile.dataset.key));
    side().classList.toggle("has-selection", selected.size > 0);
    const [count, words] = [side().querySelector(".moving h3 span"), `${selected.size} file${selected.size === 1 ? "" : "s"}`];
    if (count.textContent !== words) count.textContent = words;
    if (watched === board()) return;
    new MutationObserver(mark).observe((watched = board()), { subtree: true, childList: true, attributeFilter: ["data-key", "data-revision"] });
  }

  function select(tile, { shiftKey, ctrlKey, metaKey, pointerType }) {
    const [tiles, { key }] = [tilesIn(board()), tile.dataset];
    const from = tiles.findIndex((other) => other.dataset.key === anchor);
    if (shiftKey && from >= 0) {
      const ends = [from, tiles.indexOf(tile)];
      for (const other of tiles.slice(Math.min(...ends), Math.max(...ends) + 1)) selected.add(other.dataset.key);
    } else {
      if (!(ctrlKey || metaKey || pointerType === "touch")) selected.clear();
      if (!selected.delete(key)) selected.add(key);
      anchor = key;
    }
    mark();
  }

  /** Tells a control which files it is for. A question takes one answer: a second key would fall on a file unseen. */
  function aim(control, event) {
    const { question } = side().dataset;
    const isRepeat = answered.key === question && performance.now() - answered.at < ANSWERED_MS;
    if (!selected.size && (!question || isRepeat)) return event.preventDefault(), event.stopPropagation();
    control.dataset.keys = [...selected].join(" ") || question;
    if (control.dataset.action !== "label") return;
    if (!selected.size) answered = { key: question, at: performance.now() };
    selected.clear();
    mark();
  }

  const moveTo = (label) => [...side().querySelectorAll("button[data-action=label]")].find((button) => button.dataset.value === label)?.click();

  function explain(tile) {
    select(tile, {});
    side().querySelector("[data-action=choose]").click();
  }

  /** The tile that an arrow leads to. Up and down go on into the next pile. */
  function neighbour(tile, key) {
    const tiles = tilesIn(board());
    if (key === "ArrowLeft" || key === "ArrowRight") return tiles[tiles.indexOf(tile) + (key === "ArrowLeft" ? -1 : 1)];
    const [own, sign] = [tile.getBoundingClientRect(), key === "ArrowUp" ? -1 : 1];
    const beyond = tiles.map((other) => [other, other.getBoundingClientRect()]).filter(([, box]) => sign * (box.top - own.top) > 1);
    const distance = ([, box]) => Math.hypot(box.left - own.left, box.top - own.top);
    return beyond.sort((one, other) => distance(one) - distance(other))[0]?.[0];
  }

  function onTile(tile, event) {
    if (event.key.startsWith("Arrow")) {
      const next = neighbour(tile, event.key);
      if (next && event.shiftKey) [tile, next].forEach((one) => selected.add(one.dataset.key));
      next?.focus();
      mark();
    } else if (event.key === " ") select(tile, { ctrlKey: true });
    else if (event.key === "Enter") explain(tile);
    else if (event.key === "a" && (event.ctrlKey || event.metaKey)) {
      for (const other of tilesIn(tile.closest(".pile"))) selected.add(other.dataset.key);
      mark();
    } else return;
    event.preventDefault();
  }

  const on = (type, handle) => document.addEventListener(type, (event) => side()?.checkVisibility() && handle(event), true);

  on("keydown", (event) => {
    const { key, target } = event;
    if (key === "Escape" && board().contains(target)) return selected.clear(), mark(), target.matches("input") && side().focus();
    if (target.closest("input, select, dialog")) return;
    if (tileAt(target)) onTile(tileAt(target), event);
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (/^\d$/.test(key)) side().querySelector(`[aria-keyshortcuts="${key}"]`)?.click();
    else if (/^\S$/u.test(key)) side().querySelector(".naming input").focus(); // the letter goes there too
  });
  on("click", (event) => {
    const control = event.target.closest("#sort-board .question :is(button[data-action=label], [data-action=choose])");
    if (control) aim(control, event);
    else if (tileAt(event.target)) select(tileAt(event.target), event);
  });
  on("dblclick", ({ target }) => tileAt(target) && explain(tileAt(target)));
  on("submit", (event) => {
    const form = event.target.closest("#sort-board .naming");
    if (form && side().contains(form)) aim(form, event);
    if (form && !event.defaultPrevented) setTimeout(() => (form.reset(), side().focus({ preventScroll: true })));
  });

  on("dragstart", (event) => {
    const tile = tileAt(event.target);
    if (!tile) return;
    if (!selected.has(tile.dataset.key)) select(tile, {});
    event.dataTransfer.setData(TYPE, "");
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    on(type, (event) => {
      if (!event.dataTransfer.types.includes(TYPE)) return;
      event.stopPropagation(); // the board would take it for an upload
      const place = event.target.closest(".pile[data-group], button[data-action=label]");
      if (!place) return;
      event.preventDefault();
      place.classList.toggle("dragging", type === "dragover");
      if (type === "drop") moveTo(place.dataset.group ?? place.dataset.value);
    });
  }

  /** One player, laid over whichever clip is pointed at. It lies outside the board, so no drawing disturbs it. */
  const player = Object.assign(document.createElement("video"), { className: "lens-hover", muted: true, loop: true, autoplay: true });
  function play({ target }) {
    const tile = tileAt(target);
    if (!tile?.dataset.clip) return player.remove();
    const { left, top, width, height } = tile.querySelector("img").getBoundingClientRect();
    Object.assign(player.style, { left: `${left + scrollX}px`, top: `${top + scrollY}px`, width: `${width}px`, height: `${height - 3}px` });
    if (player.getAttribute("src") !== tile.dataset.clip) player.src = tile.dataset.clip;
    if (!player.isConnected) document.body.append(player), player.play().catch(() => {});
  }
  for (const type of ["pointerover", "focusin"]) document.addEventListener(type, play);
})();
