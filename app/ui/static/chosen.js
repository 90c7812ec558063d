/** A chosen segment or file opens below its gallery, which may be off the screen and many tab stops away. */
(() => {
  const PATIENCE_MS = 20000;
  let chosen = null;

  document.addEventListener("click", ({ target, detail }) => {
    if (target.closest?.("[data-action=choose]")) chosen = { at: performance.now(), byKeyboard: detail === 0 };
  });
  for (const type of ["load", "loadeddata"]) {
    document.addEventListener(type, ({ target }) => {
      const card = target.closest?.(".card.chosen");
      if (!card || !chosen || performance.now() - chosen.at > PATIENCE_MS) return;
      if (chosen.byKeyboard) card.querySelector("select").focus({ preventScroll: true });
      chosen = null;
      card.scrollIntoView({ behavior: "smooth", block: "nearest" });
    }, true);
  }
})();
