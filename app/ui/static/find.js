/** The timeline of find_timeline.html, with its player. The selection and the zoom live here; the marks, on the server. */
(() => {
  const KEYS = { i: "start", o: "end", s: "split", m: "merge", w: "why", n: "doubt", Delete: "delete", Backspace: "delete",
    ArrowLeft: "back", ArrowRight: "on", "+": "in", "=": "in", "-": "out", " ": "play", Escape: "clear" };
  const TICK_SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
  const TICK_PIXELS = 70;
  const DRAG_PIXELS = 4;
  const CLOSEST_SECONDS = 2; // in view, at the most zoom

  const player = () => document.querySelector("#find-player video");
  const panel = () => document.querySelector("#find-timeline");
  const part = (selector) => panel()?.querySelector(selector);
  const facts = () => part(".timeline").dataset;
  const duration = () => Number(facts().duration);
  const within = (value, low, high) => Math.min(Math.max(value, low), high);
  const rounded = (seconds) => Math.round(seconds * 1000) / 1000;
  const stretchOf = ({ start, end, label }) => ({ start: Number(start), end: Number(end), label });

  let selection = null; // {start, end}, and a segment's label
  let [zoom, recording, offered] = [1, null, new Set()];

  function send(action, fields) {
    const button = part(".messenger");
    Object.assign(button.dataset, { action, ...fields });
    button.click();
  }

  function select(stretch) {
    selection = stretch;
    for (const name of ["start", "end"]) part(`[name=${name}]`).value = stretch ? rounded(stretch[name]) : "";
    draw();
  }

  /** On the panel, which the server never draws again. */
  function draw() {
    const values = { zoom, from: selection?.start / duration(), to: selection?.end / duration(), playhead: player()?.currentTime / duration() };
    for (const [name, value] of Object.entries(values)) panel().style.setProperty(`--${name}`, value || 0);
    panel().toggleAttribute("data-selected", Boolean(selection));
    for (const button of panel().querySelectorAll(".for-segment button")) button.disabled = !selection?.label;
    drawRuler();
  }

  function drawRuler() {
    const [view, canvas] = [part(".lane-view"), part("canvas")];
    const [width, height] = [view.clientWidth, canvas.parentElement.clientHeight];
    if (!width) return;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = Object.assign(canvas.getContext("2d"), { font: "11px sans-serif", fillStyle: getComputedStyle(canvas).color });
    pen.scale(devicePixelRatio, devicePixelRatio);
    const scale = (width * zoom) / duration();
    const step = TICK_SECONDS.find((seconds) => seconds * scale >= TICK_PIXELS) ?? 2 * TICK_SECONDS.at(-1);
    for (let n = Math.floor(view.scrollLeft / scale / step); n * step * scale < view.scrollLeft + width; n++) {
      const x = n * step * scale - view.scrollLeft;
      const time = new Date(Math.round(n * step * 1000)).toISOString().slice(11, step < 1 ? 21 : 19);
      pen.fillRect(x, 3, 1, height);
      pen.fillText(time.replace(/^0(0:0?)?/, ""), x + 4, 13);
    }
  }

  function secondsAt(clientX) {
    const box = part(".lane-tracks").getBoundingClientRect();
    return rounded(within((clientX - box.x) / box.width, 0, 1) * duration());
  }

  function seek(seconds) {
    player().currentTime = within(seconds, 0, duration());
    followPlayhead();
  }

  function followPlayhead() {
    const view = part(".lane-view");
    const x = (player().currentTime / duration()) * view.scrollWidth;
    if (x < view.scrollLeft || x > view.scrollLeft + view.clientWidth) view.scrollLeft = x - view.clientWidth / 4;
    draw();
  }

  /** The moment `around` stays where it is. */
  function zoomBy(factor, around = player().currentTime) {
    const view = part(".lane-view");
    const before = zoom;
    const left = view.scrollLeft;
    zoom = within(zoom * factor, 1, Math.max(1, duration() / CLOSEST_SECONDS));
    draw();
    view.scrollLeft = left + (around / duration()) * view.clientWidth * (zoom - before);
  }

  function stepFrames(count) {
    const frame = Number(facts().frame);
    player().pause();
    seek((Math.floor(player().currentTime / frame + 0.01) + count + 0.5) * frame); // a frame's middle is safely in it
  }

  function setEnd(name, seconds) {
    const [start, end] = name === "start" ? [seconds, selection?.end ?? 0] : [selection?.start ?? 0, seconds];
    select(name === "start" ? { start, end: Math.max(start, end) } : { start: Math.min(start, end), end });
  }

  const onSegment = (action, next = () => selection) => () => {
    if (!selection?.label) return;
    send(action, { ...selection, at: rounded(player().currentTime) });
    select(next());
  };
  const COMMANDS = {
    start: () => setEnd("start", player().currentTime),
    end: () => setEnd("end", player().currentTime),
    split: onSegment("split", () => null),
    merge: onSegment("merge", () => null),
    delete: onSegment("delete", () => null),
    why: onSegment("why"),
    back: () => stepFrames(-1),
    on: () => stepFrames(1),
    in: () => zoomBy(2),
    out: () => zoomBy(0.5),
    clear: () => select(null),
    play: () => (player().paused ? player().play().catch(() => {}) : player().pause()),
    label({ label }) {
      if (!selection) return part("[name=start]").reportValidity();
      send("mark", { ...selection, label });
      select({ ...selection, label });
    },
    doubt() {
      const doubts = JSON.parse(facts().doubts || "[]");
      if (doubts.every(({ start }) => offered.has(start))) offered.clear();
      const next = doubts.find(({ start }) => !offered.has(start));
      if (!next) return;
      offered.add(next.start);
      select(next);
      seek(next.start);
    },
  };

  const on = (type, selector, handle, options = true) =>
    document.addEventListener(type, (event) => {
      const target = event.target.closest?.(selector);
      if (target && part(".timeline") && player()) handle(target, event);
    }, options);

  on("click", ":is(#find-timeline, #find-summary) [data-do]", (button) => {
    part(".timeline").focus({ preventScroll: true }); // the button may be disabled, or drawn again
    COMMANDS[button.dataset.do](button.dataset);
  });
  on("click", "#find-timeline .span", (span, event) => event.detail || choose(span)); // by the keyboard
  on("dblclick", "#find-timeline .lane-tracks", COMMANDS.why);
  on("change", "#find-timeline .marking [type=number]", (input) => {
    const [start, end] = ["start", "end"].map((name) => input.form.elements[name].valueAsNumber);
    selection = start < end ? { start, end } : null;
    draw();
  });
  on("submit", "#find-timeline .marking", () => part(".timeline").focus({ preventScroll: true }));
  on("scroll", "#find-timeline .lane-view", drawRuler);
  on("timeupdate", "#find-player video", (video) => (video.paused ? draw() : followPlayhead()));
  on("wheel", "#find-timeline .lane-view", (_, event) => {
    if (!(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    zoomBy(2 ** (-event.deltaY / 200), secondsAt(event.clientX));
  }, { passive: false });
  on("keydown", "body", (_, event) => {
    const isHere = event.target === document.body || event.target.closest("#find-timeline, #find-top");
    const isTaken = event.target.closest(event.key === " " ? "input, select, video, button" : "input, select");
    if (!isHere || isTaken || !panel().offsetParent || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = [...document.querySelectorAll("#find-summary kbd")].find((kbd) => kbd.textContent === event.key);
    const command = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    if (!(key || command)) return;
    event.preventDefault();
    key ? COMMANDS.label(key.parentElement.dataset) : COMMANDS[command]();
  });

  function choose(span) {
    const { start, end, label } = stretchOf(span.dataset);
    select(span.closest("[data-lane=truth]") ? { start, end } : { start, end, label });
    if (!(start <= player().currentTime && player().currentTime < end)) seek(start);
  }

  // A drag selects a stretch, or moves one end of the selection; the player shows the frame under the pointer.
  on("pointerdown", "#find-timeline .lane-tracks", (tracks, down) => {
    if (down.button) return;
    const [handle, span, before] = [down.target.dataset.handle, down.target.closest(".span"), selection];
    const anchor = handle ? before[handle === "start" ? "end" : "start"] : secondsAt(down.clientX);
    const listening = new AbortController();
    let hasMoved = false;
    const listen = (type, handler) => addEventListener(type, handler, { signal: listening.signal });
    listen("pointermove", ({ clientX }) => {
      if (!(hasMoved ||= Math.abs(clientX - down.clientX) > DRAG_PIXELS)) return;
      const seconds = secondsAt(clientX);
      select({ start: Math.min(anchor, seconds), end: Math.max(anchor, seconds), label: handle && before.label });
      seek(seconds);
    });
    listen("pointercancel", () => listening.abort());
    listen("pointerup", () => {
      listening.abort();
      part(".timeline").focus({ preventScroll: true });
      if (hasMoved && selection.label) send("resize", { ...before, from: selection.start, to: selection.end });
      if (hasMoved || handle) return;
      if (span) return choose(span);
      if (!down.target.closest(".ruler")) select(null);
      seek(anchor);
    });
  });

  // What the server draws anew has lost what was set here.
  new MutationObserver((changes) => {
    const isOurs = ({ target }) => target.closest?.("#find-timeline:has(.timeline)");
    if (!changes.some(isOurs)) return;
    if (recording !== facts().recording) [zoom, selection, recording, offered] = [1, null, facts().recording, new Set()];
    draw();
  }).observe(document.documentElement, { subtree: true, childList: true, attributeFilter: ["data-drawn"] });
  addEventListener("resize", () => part(".timeline") && drawRuler());

  // A browser that knows the container but not the codec loads the sound alone, and reports no error.
  for (const type of ["error", "loadedmetadata"]) {
    document.addEventListener(type, ({ target }) => {
      if (target === player() && !target.videoWidth) document.querySelector("#find-player [data-action=convert]").click();
    }, true);
  }
})();
