/** The dialog of editor.html: drag a rectangle, and play the clip between the two moments. */
(() => {
  const SIDES = ["left", "top", "width", "height"];
  const formOf = (event) => event.target.closest?.("dialog.editor")?.querySelector("form");

  function showRectangle(form) {
    for (const side of SIDES) form.querySelector(".marquee").style[side] = `${form.elements[side].value}%`;
  }

  function setRectangle(form, percents) {
    SIDES.forEach((side, index) => (form.elements[side].value = percents[index].toFixed(1)));
    showRectangle(form);
  }

  function setMoment(form, name, seconds) {
    const { start, end } = form.elements;
    form.elements[name].value = form.querySelector(`[data-mirrors=${name}]`).value = seconds;
    end.setCustomValidity(+end.value > +start.value ? "" : "The end must come after the start.");
    const video = form.querySelector("video");
    video.pause();
    video.currentTime = +seconds;
  }

  document.addEventListener("opened", (event) => {
    const form = formOf(event);
    if (!form) return;
    showRectangle(form);
    form.elements.end?.setCustomValidity("");
    form.querySelector("video")?.play().catch(() => {});
  });

  document.addEventListener("input", (event) => {
    const form = formOf(event);
    const name = event.target.dataset?.mirrors ?? event.target.name;
    if (form && SIDES.includes(name)) showRectangle(form);
    if (form && (name === "start" || name === "end")) setMoment(form, name, event.target.value);
  });

  document.addEventListener("change", (event) => formOf(event)?.querySelector("video")?.play().catch(() => {}));

  document.addEventListener("timeupdate", (event) => {
    const [form, video] = [formOf(event), event.target];
    if (!form || video.paused) return;
    const { start, end } = form.elements;
    if (video.currentTime > +end.value || video.currentTime < start.value - 0.1) video.currentTime = +start.value;
  }, true);

  document.addEventListener("close", (event) => formOf(event)?.querySelector("video")?.pause(), true);

  document.addEventListener("click", (event) => {
    if (event.target.closest?.("[data-whole]")) setRectangle(formOf(event), [0, 0, 100, 100]);
  });

  document.addEventListener("pointerdown", (down) => {
    const [form, stage] = [formOf(down), down.target.closest?.(".stage")];
    if (!form || !stage) return;
    const box = stage.getBoundingClientRect();
    const within = (share) => 100 * Math.min(Math.max(share, 0), 1);
    const place = (event) => [within((event.clientX - box.x) / box.width), within((event.clientY - box.y) / box.height)];
    const [x0, y0] = place(down);
    stage.setPointerCapture(down.pointerId);
    stage.onpointermove = (move) => {
      const [x, y] = place(move);
      const [width, height] = [Math.abs(x - x0), Math.abs(y - y0)];
      if (width > 2 && height > 2) setRectangle(form, [Math.min(x, x0), Math.min(y, y0), width, height]);
    };
    stage.onlostpointercapture = () => (stage.onpointermove = null);
  });
})();
