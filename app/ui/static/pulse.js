/** The browser's side of app/ui/pulse.py: it follows changes made anywhere, and shows every job with its Stop button. */
const Pulse = (() => {
  const [BUSY_MS, IDLE_MS, BUSY_FOR_MS, UNHEARD_MS, AFTER_BURST_MS] = [250, 2000, 3000, 20000, 1000];
  const LOST = "The connection to the server is lost. Trying again…";

  const tickets = new Map();
  let [token, drawn, latest, tray, redraw, timer, busyUntil] = [null, "", "", null, null, null, 0];

  const call = (path, method) => fetch(`lens/${path}`, { method, cache: "no-store", headers: { "X-Lens-Token": token } });

  function showJobs(jobs) {
    for (const bar of tray.querySelectorAll(".job")) if (!jobs.some((job) => job.id === bar.dataset.id)) bar.remove();
    for (const { id, what, done, total, stopping } of jobs) {
      let bar = tray.querySelector(`[data-id="${id}"]`);
      if (!bar) {
        bar = tray.appendChild(Object.assign(document.createElement("div"), { className: "job", role: "status" }));
        bar.dataset.id = id;
        bar.innerHTML = `<span></span><button type="button">Stop</button><progress aria-label="Progress"></progress>`;
        bar.querySelector("button").onclick = () => call(`stop/${id}`, "POST").then(quicken);
      }
      const [words, button, meter] = bar.children;
      words.textContent = stopping ? "Stopping…" : total ? `${what}: ${Math.floor((100 * done) / total)}%` : `${what}…`;
      button.disabled = stopping;
      if (total) meter.value = done / total;
      else meter.removeAttribute("value");
    }
  }

  function showTrouble(text) {
    Object.assign(tray.querySelector(".trouble"), { textContent: text, hidden: !text });
    if (text) document.dispatchEvent(new Event("lens-lost"));
  }

  /** A ticket that the server has never heard of was lost on its way. */
  function settleTickets(outcomes, trouble) {
    for (const [ticket, { resolve, at }] of tickets) {
      const isLost = trouble || (!(ticket in outcomes) && performance.now() - at > UNHEARD_MS);
      if (!outcomes[ticket] && !isLost) continue;
      resolve(outcomes[ticket] ?? ["The server did not answer."]);
      tickets.delete(ticket);
    }
  }

  async function beat() {
    const before = drawn;
    const reply = await call("pulse", "GET").then((sent) => sent.json()).catch(() => ({}));
    const { revision, jobs = [], outcomes = {}, gone } = reply;
    const trouble = revision ? "" : (gone ?? LOST);
    showTrouble(trouble);
    showJobs(jobs);
    settleTickets(outcomes, trouble);
    if (revision && revision !== drawn && drawn === before) {
      latest = revision;
      redraw();
    }
    schedule(jobs.length || tickets.size || performance.now() < busyUntil ? BUSY_MS : IDLE_MS);
  }

  function schedule(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(() => (document.hidden || !token || !tray ? schedule(IDLE_MS) : beat()), milliseconds);
  }

  /** Something has just been asked of the server. */
  function quicken() {
    if (performance.now() >= busyUntil) schedule(BUSY_MS);
    busyUntil = performance.now() + BUSY_FOR_MS;
  }

  /**
   * Gradio closes its stream when the last event ends, and an event that joins at that very moment goes unheard until
   * another opens it. So each burst of events is followed by an empty one.
   */
  function followBursts(sendEmpty) {
    let [waiting, isOwn] = [null, false];
    const joined = () => {
      if (isOwn) return (isOwn = false);
      clearTimeout(waiting);
      waiting = setTimeout(() => ((isOwn = true), sendEmpty()), AFTER_BURST_MS);
    };
    const heard = (list) => list.getEntries().filter(({ name }) => name.includes("queue/join")).forEach(joined);
    new PerformanceObserver(heard).observe({ type: "resource", buffered: true });
  }

  function attach(root, trigger) {
    followBursts(() => trigger("select"));
    root.innerHTML = `<div class="lens-tray"><div class="trouble" role="alert" hidden></div></div>`;
    [tray, redraw] = [document.body.appendChild(root.firstChild), () => trigger("submit")];
  }

  function start(given) {
    token = given;
    Lens.remember(given);
    quicken();
  }

  /** Resolves to the problems of the action that carried this ticket: none, if it went well. */
  function outcomeOf(ticket) {
    quicken();
    return new Promise((resolve) => tickets.set(ticket, { resolve, at: performance.now() }));
  }

  document.addEventListener("visibilitychange", quicken);
  return { attach, start, quicken, outcomeOf, revision: () => latest, drawn: (revision) => ((drawn = revision), quicken()) };
})();
window.Pulse = Pulse;
