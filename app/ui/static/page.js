/** The browser's side of app/ui/panels.py and app/ui/page.py. */
const Lens = (() => {
  const TOKEN_KEY = "fewshot-lens-token";
  const PROJECT_KEY = "fewshot-lens-project";
  const UPLOADS_AT_ONCE = 4;

  const randomName = () =>
    Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

  /** Where storage is blocked, the visit lasts until a reload. */
  function stored(use, otherwise) {
    try {
      return use();
    } catch {
      return otherwise;
    }
  }

  /** This browser's random name, and this tab's project. */
  function token() {
    return stored(() => {
      if (!localStorage.getItem(TOKEN_KEY)) localStorage.setItem(TOKEN_KEY, randomName());
      return `${localStorage.getItem(TOKEN_KEY)}:${sessionStorage.getItem(PROJECT_KEY) ?? ""}`;
    }, randomName());
  }

  const remember = (given) => stored(() => sessionStorage.setItem(PROJECT_KEY, given.split(":").at(-1)));

  function reload(project) {
    if (!project) return;
    remember(project);
    location.reload();
  }

  /** On a narrow screen, its button may be in the menu of those that do not fit. */
  function openTab(title) {
    const buttons = document.querySelectorAll("#tabs [role=tab], #tabs .overflow-dropdown button");
    [...buttons].find((button) => button.textContent.trim() === title)?.click();
  }

  function download(url) {
    if (url) Object.assign(document.createElement("a"), { href: url, download: "" }).click();
  }

  let plotly;
  const loadPlotly = () =>
    (plotly ??= new Promise((resolve) => {
      const onload = () => resolve(window.Plotly);
      document.head.append(Object.assign(document.createElement("script"), { src: "lens/plotly.js", onload }));
    }));

  /** A line at the foot of the page, beside the jobs, until the returned element is removed. */
  function announce(text, className = "") {
    const line = Object.assign(document.createElement("div"), { textContent: text, role: "status", className });
    return document.querySelector(".lens-tray").appendChild(line);
  }

  function complain(text) {
    const line = announce(text, "trouble-once");
    setTimeout(() => line.remove(), 8000);
  }

  /** The `data-` values of a control and of the elements around it; the nearest wins. */
  function fieldsOf(control, root) {
    const outer = control === root ? {} : fieldsOf(control.parentElement, root);
    return { ...outer, ...control.dataset };
  }

  /** Each file goes up under a random name, so that no two visitors' uploads share a path. */
  async function sendFiles(named, upload) {
    const line = announce("Uploading");
    const waiting = [...named.entries()];
    const sent = [];
    const failed = [];
    const work = async () => {
      while (waiting.length) {
        const [index, { name, file }] = waiting.shift();
        if (named.length > 1) line.textContent = `Uploading: ${index + 1} of ${named.length}`;
        try {
          if (file.size > MAX_UPLOAD_BYTES) throw new Error(`it is over the limit of ${MAX_UPLOAD_BYTES / 1e9} GB`);
          sent[index] = { name, path: (await upload(new File([file], randomName()))).path };
        } catch (error) {
          failed.push(`${name} could not be uploaded: ${error.message.match(/"detail":"(.*)"/)?.[1] ?? error.message}`);
        }
      }
    };
    await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, work));
    line.remove();
    return { files: sent.filter(Boolean), failed };
  }

  /** The files of a dropped file or folder, each with its path. */
  async function filesUnder(entry) {
    if (entry.isFile) return [{ name: entry.fullPath.slice(1), file: await new Promise((...ends) => entry.file(...ends)) }];
    const reader = entry.createReader();
    const files = [];
    for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
      for (const inner of batch) if (!inner.name.startsWith(".")) files.push(...(await filesUnder(inner)));
    }
    return files;
  }

  const withName = (file) => ({ name: file.webkitRelativePath || file.name, file });

  async function droppedFiles(transfer) {
    const found = [...transfer.items].filter((item) => item.kind === "file").map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry ? filesUnder(entry) : [withName(item.getAsFile())];
    });
    return (await Promise.all(found)).flat();
  }

  function chooseFiles(way, onChosen) {
    const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
    Object.assign(input, { multiple: way === "files", webkitdirectory: way === "folder" });
    input.oncancel = () => input.remove();
    input.onchange = () => {
      onChosen([...input.files].map(withName));
      input.remove();
    };
    document.body.appendChild(input).click();
  }

  /** Gradio patches attributes in place, which controls that a person has touched no longer follow. */
  function settle(root) {
    for (const input of root.querySelectorAll("input[data-action]")) {
      if (input.type === "radio" || input.type === "checkbox") input.checked = input.defaultChecked;
      else if (input !== document.activeElement) input.value = input.defaultValue;
    }
    for (const option of root.querySelectorAll("select[data-action] option")) option.selected = option.defaultSelected;
    for (const video of root.querySelectorAll("video[muted]")) video.muted = true;
    for (const form of root.querySelectorAll("form[data-resets]")) {
      if (form.resetFor !== form.dataset.resets) form.reset();
      form.resetFor = form.dataset.resets;
    }
    for (const dialog of root.querySelectorAll("dialog[data-modal]:not([open])")) {
      dialog.showModal();
      dialog.querySelector("form")?.reset();
      dialog.dispatchEvent(new Event("opened", { bubbles: true }));
    }
    const news = root.querySelector("[data-reveal]");
    if (news && root.revealed !== news.dataset.reveal) news.scrollIntoView({ block: "nearest", behavior: "smooth" });
    root.revealed = news?.dataset.reveal;
    if (root.querySelector("[data-figure]")) loadPlotly().then((library) => drawFigures(root, library));
  }

  function attach(root, trigger, upload, watch) {
    const submit = (fields) => {
      Pulse.quicken();
      trigger("submit", fields);
      if (fields.opens) openTab(fields.opens);
    };
    const send = (control, more) => submit({ ...fieldsOf(control, root), ...more });
    /** Resolves to the action's problems, once the server has done it. */
    const submitAndWait = (fields) => {
      const ticket = randomName();
      submit({ ...fields, ticket });
      return Pulse.outcomeOf(ticket);
    };
    const on = (type, selector, handle) =>
      root.addEventListener(type, (event) => {
        const target = event.target.closest(selector);
        if (target && root.contains(target)) handle(target, event);
      });
    const zoneFields = (zone) => ({ ...fieldsOf(zone, root), action: zone.dataset.drop }); // now: it may be redrawn
    const receiver = (zone, fields = zoneFields(zone)) => async (named) => {
      const { files, failed } = await sendFiles(named, upload);
      if (failed.length) complain(failed.slice(0, 3).join("\n") + (failed[3] ? `\n…and ${failed.length - 3} more` : ""));
      if (files.length) submit({ ...fields, files });
    };
    const cameraReceiver = (zone, fields = zoneFields(zone)) => async (named) => {
      const { files, failed } = await sendFiles(named, upload);
      if (failed.length) return failed;
      return fields.label ? submitAndWait({ ...fields, files }) : (submit({ ...fields, files }), []);
    };

    // The second click of a double click would act twice, or on whatever has taken the first one's place.
    root.addEventListener("click", (event) => {
      if (event.detail < 2 || !event.target.closest("button:not([data-repeats])")) return;
      event.preventDefault();
      event.stopPropagation();
    }, true);
    on("click", "button[data-action]", (button) => {
      if (!button.dataset.confirm || confirm(button.dataset.confirm)) send(button);
    });
    on("click", "[data-close]", (button) => button.closest("dialog").close());
    on("change", ":is(input, select)[data-action]", (input) => {
      send(input, { value: input.type === "checkbox" ? String(input.checked) : input.value });
    });
    on("keydown", "input[data-action]", (input, event) => event.key === "Enter" && input.blur());
    // On a closed list, an arrow or a letter would choose at once, and these lists act on the choice.
    on("keydown", "select[data-action]:has(option:disabled)", (select, event) => {
      if (!/^(Arrow.+|Home|End|Page.+|\S)$/u.test(event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      if (window === top) select.showPicker?.(); // inside another site's frame that is refused, and Space opens it
    });
    on("submit", "form", async (form, event) => {
      event.preventDefault();
      const fields = { ...fieldsOf(form, root), ...Object.fromEntries(new FormData(form)) };
      const [dialog, alert] = [form.closest("dialog"), form.querySelector("[role=alert]")];
      if (!alert) {
        if (form.dataset.action) submit(fields);
        return dialog?.close();
      }
      event.submitter.disabled = true;
      const problems = await submitAndWait(fields);
      event.submitter.disabled = false;
      Object.assign(alert, { textContent: problems.join(" "), hidden: !problems.length });
      if (!problems.length) dialog.close();
    });
    on("click", "[data-pick]", (button) => {
      const zone = button.closest("[data-drop]");
      if (button.dataset.pick === "camera") openCamera(zone.dataset.label, cameraReceiver(zone), complain);
      else chooseFiles(button.dataset.pick, receiver(zone));
    });
    for (const type of ["pointerover", "focusin"]) on(type, "video[tabindex]", (video) => (video.controls = true));
    on("pointerout", "video[tabindex]", (video, event) => (video.controls = event.pointerType !== "mouse"));
    on("dragover", "[data-drop]", (zone) => zone.classList.add("dragging"));
    on("dragleave", "[data-drop]", (zone) => zone.classList.remove("dragging"));
    on("drop", "[data-drop]", (zone, event) => {
      zone.classList.remove("dragging");
      droppedFiles(event.dataTransfer).then(receiver(zone), () => complain("Those files could not be read."));
    });
    watch("value", () => settle(root));
    settle(root);
  }

  // A file that is dropped beside a zone would otherwise replace the page.
  for (const type of ["dragover", "drop"]) {
    addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  }
  addEventListener("keydown", (event) => {
    const isTyping = event.target.closest?.("input:not([type=range], [type=radio], [type=checkbox]), textarea, dialog");
    const key = (event.ctrlKey || event.metaKey) && !isTyping && event.key.toLowerCase();
    if (key !== "z" && key !== "y") return;
    event.preventDefault();
    document.querySelector(`#project [data-action=${key === "y" || event.shiftKey ? "redo" : "undo"}]`)?.click();
  });
  setTimeout(loadPlotly, 2000);

  return { attach, download, token, remember, reload };
})();
window.Lens = Lens;
