"""The web page: one module for each tab, over a store for each visitor. `app.ui.page` says how to add a tab."""
