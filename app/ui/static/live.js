/**
 * The camera's side of app/ui/live.py. Nothing is mirrored, on screen or in the frames, so left and right agree with
 * recorded and uploaded examples.
 */
function attachLive(root, trigger) {
  const FRAME_SECONDS = 0.06;
  const CLIP_SIDE = 400;
  const STILL_SIDE = 640;
  const RATE_ANSWERS = 10;

  const find = (selector) => root.querySelector(selector);
  const canvas = document.createElement("canvas");
  let stream = null;
  let unsent = [];
  let capturedAt = -Infinity;
  let waiting = false;
  let answeredAt = [];

  const windowSeconds = () => +document.querySelector("#live-answer [data-window]")?.dataset.window || 0;

  function capture(video, seconds, longSide) {
    const scale = Math.min(1, longSide / Math.max(video.videoWidth, video.videoHeight));
    Object.assign(canvas, { width: video.videoWidth * scale, height: video.videoHeight * scale });
    const context = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" });
    context.drawImage(video, 0, 0, canvas.width, canvas.height);
    capturedAt = seconds;
    return { seconds: String(seconds), jpeg: canvas.toDataURL("image/jpeg", 0.88).split(",")[1] };
  }

  /** Each new frame of the camera. Frames that are too old to matter by the next call are dropped here. */
  function onFrame(own, now, { captureTime }) {
    if (own !== stream) return;
    const [video, span, seconds] = [find("video"), windowSeconds(), (captureTime ?? now) / 1000];
    video.requestVideoFrameCallback((...frame) => onFrame(own, ...frame));
    if (span ? seconds - capturedAt < FRAME_SECONDS : waiting) return;
    unsent = unsent.filter((frame) => +frame.seconds >= seconds - span);
    unsent.push(capture(video, seconds, span ? CLIP_SIDE : STILL_SIDE));
    if (waiting) return;
    waiting = true;
    trigger("submit", { frames: unsent.splice(0) });
  }

  function show(status) {
    find(".live-camera").classList.toggle("running", Boolean(stream));
    find("[role=status]").textContent = status;
    document.querySelector("#live-top").classList.toggle("stale", !stream || !answeredAt.length);
  }

  async function start() {
    const opened = await cameraStream(show);
    if (!opened) return;
    stop();
    stream = opened;
    stream.getVideoTracks()[0].onended = stop;
    const video = Object.assign(find("video"), { srcObject: stream, muted: true });
    video.requestVideoFrameCallback((...frame) => onFrame(opened, ...frame));
    show("Starting");
  }

  function stop() {
    stream?.getTracks().forEach((track) => track.stop());
    [stream, find("video").srcObject, unsent, answeredAt, waiting] = [null, null, [], [], false];
    show("");
  }

  document.addEventListener("live-answered", () => {
    waiting = false;
    if (!stream || !document.querySelector("#live-answer .verdict")) return;
    answeredAt = [...answeredAt.slice(-RATE_ANSWERS), performance.now()];
    const rate = (1000 * (answeredAt.length - 1)) / (answeredAt.at(-1) - answeredAt[0]);
    show(rate ? `${rate.toFixed(1)} answers a second` : "");
  });
  document.addEventListener("lens-lost", () => {
    if (!stream) return;
    stop();
    show("Stopped: the connection was lost.");
  });
  root.addEventListener("click", ({ target }) => ({ start, stop })[target.closest("button")?.name]?.());
  new ResizeObserver(() => stream && !root.offsetWidth && stop()).observe(root); // another tab has been opened
}
