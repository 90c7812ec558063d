/** The player of find_player.html, the marks that are set from it, and its place on the timeline. */
(() => {
  const player = () => document.querySelector("#find-player video");

  document.addEventListener("click", ({ target, clientX }) => {
    const mark = target.closest?.("#find-player [data-now]");
    if (mark) mark.form.elements[mark.dataset.now].value = player().currentTime.toFixed(1);
    const track = target.closest?.("#find-timeline .lane-track");
    if (track && Number.isFinite(player().duration)) {
      const box = (target.closest(".span") ?? track).getBoundingClientRect();
      const whole = track.getBoundingClientRect();
      player().currentTime = (((target.closest(".span") ? box.x : clientX) - whole.x) / whole.width) * player().duration;
    }
  });

  document.addEventListener("timeupdate", ({ target }) => {
    if (target !== player()) return;
    document.querySelector("#find-top").style.setProperty("--playhead", target.currentTime / target.duration || 0);
  }, true);

  // A browser that knows the container but not the codec loads the sound alone, and reports no error.
  for (const type of ["error", "loadedmetadata"]) {
    document.addEventListener(type, ({ target }) => {
      if (target === player() && !target.videoWidth) document.querySelector("#find-player [data-action=convert]").click();
    }, true);
  }
})();
