/** Draw each Plotly figure that `figure_html` has left a place for under `root`. */
function drawFigures(root, plotly) {
  for (const place of root.querySelectorAll("[data-figure]")) {
    if (place.drawnFrom === place.dataset.figure && place.firstChild) continue;
    place.drawnFrom = place.dataset.figure;
    const { data, layout } = JSON.parse(place.dataset.figure);
    const canvas = document.createElement("div");
    place.replaceChildren(canvas);
    plotly.newPlot(canvas, data, layout, { displayModeBar: false });

    // Follows the place's width, which is 0 while its tab is hidden, and lets go when the figure is replaced.
    const observer = new ResizeObserver(() => {
      if (!canvas.isConnected) {
        observer.disconnect();
        plotly.purge(canvas);
      } else if (canvas.clientWidth && canvas.clientWidth !== canvas.querySelector("svg")?.clientWidth) {
        plotly.Plots.resize(canvas);
      }
    });
    observer.observe(canvas);
  }
}
