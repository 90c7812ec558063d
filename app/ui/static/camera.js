/** The camera, or null once `complain` has been told why it could not be opened. */
async function cameraStream(complain) {
  try {
    return await navigator.mediaDevices.getUserMedia({ video: { width: { ideal: 640 }, height: { ideal: 480 } } });
  } catch {
    const cause = isSecureContext ? "Allow it in the browser, and close other programs that use it." : "It needs https or localhost.";
    complain(`The camera could not be opened. ${cause}`);
    return null;
  }
}

/**
 * A dialog that takes photos and short clips, and hands each to `receive`, which resolves to its problems. Nothing is
 * mirrored, on screen or in the file, so left and right agree with uploaded clips. With a class `label` it stays open.
 */
async function openCamera(label, receive, complain) {
  const COUNTDOWN_SECONDS = 2;
  const CLIP_SECONDS = 3;

  const stream = await cameraStream(complain);
  if (!stream) return;

  const holder = Object.assign(document.createElement("div"), { className: "lens" });
  holder.innerHTML = `
    <dialog class="camera" aria-label="Camera">
      <h2 class="clip"></h2>
      <div class="stage"><video autoplay muted playsinline></video><output></output></div>
      <p class="quiet" role="status">Use a clip for a movement and a photo for a thing. The picture is not mirrored.</p>
      <div class="toolbar">
        <button type="button" class="button primary" name="clip">Record ${CLIP_SECONDS} seconds</button>
        <button type="button" class="button primary" name="photo">Take a photo</button>
        <span class="spacer"></span>
        <button type="button" class="button" name="retry" hidden>Send again</button>
        <button type="button" class="button" name="close">Close</button>
      </div>
    </dialog>`;
  const find = (selector) => holder.querySelector(selector);
  const [dialog, video, count] = ["dialog", "video", "output"].map(find);
  const shutters = holder.querySelectorAll(".primary");
  const enable = (enabled) => shutters.forEach((button) => (button.disabled = !enabled));
  const [status, retry, unsent] = [find("[role=status]"), find("[name=retry]"), []];
  let added = 0;

  async function countDown(seconds, className) {
    count.className = className;
    for (let left = seconds; left > 0 && dialog.open; left--) {
      count.value = left;
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
    count.value = "";
  }

  async function record() {
    await countDown(COUNTDOWN_SECONDS, "");
    if (!dialog.open) return null;
    const recorder = new MediaRecorder(stream);
    const recorded = new Promise((resolve) => (recorder.ondataavailable = (event) => resolve(event.data)));
    recorder.start();
    await countDown(CLIP_SECONDS, "recording");
    recorder.stop();
    return recorded;
  }

  function photograph() {
    const canvas = Object.assign(document.createElement("canvas"), { width: video.videoWidth, height: video.videoHeight });
    canvas.getContext("2d").drawImage(video, 0, 0);
    return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.92));
  }

  /** What could not be sent is held, so that it can be sent again. */
  async function deliver(named) {
    status.textContent = "Sending…";
    retry.hidden = true;
    const problems = await receive(named);
    if (problems.length) unsent.push(...named);
    else added += named.length;
    const hint = unsent.length ? `${unsent.length} not added.` : "Change your place or angle a little for the next one.";
    status.textContent = [label && added ? `${added} added.` : "", hint, ...problems].join(" ").trim();
    retry.hidden = !unsent.length;
    if (problems.length && !dialog.open) complain(problems.join("\n"));
    if (!label && !problems.length) dialog.close();
  }

  const capture = (take) => async () => {
    enable(false);
    const file = await take();
    if (!dialog.open) return;
    const extension = file.type.match(/\/(\w+)/)[1];
    enable(true);
    deliver([{ name: `camera-${new Date().toTimeString().slice(0, 8).replaceAll(":", "")}.${extension}`, file }]);
  };

  retry.onclick = () => unsent.splice(0).forEach((one) => deliver([one]));
  find("h2").textContent = label ? `Examples of “${label}”` : "Ask with the camera";
  find("[name=clip]").onclick = capture(record);
  find("[name=photo]").onclick = capture(photograph);
  find("[name=close]").onclick = () => dialog.close();
  dialog.onclose = () => {
    stream.getTracks().forEach((track) => track.stop());
    holder.remove();
  };
  enable(false);
  Object.assign(video, { srcObject: stream, muted: true, onplaying: () => enable(true) });
  document.querySelector("#tabs").append(holder);
  dialog.showModal();
}
