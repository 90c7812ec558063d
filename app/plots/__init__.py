"""Results as pictures, Plotly figures and HTML: the same for the page and for files."""
