title: lipidlab
author: the lipidlab authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", _build, runs, lipidlab, tests, recipes, benchmarks]
bibtex_bibfiles: [book/references.bib]

# A bare `jupyter-book build .` runs the chapters itself. `lipidlab build` runs them through papermill instead.
execute:
  execute_notebooks: force
  timeout: -1
  stderr_output: remove

html:
  home_page_in_navbar: true

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

sphinx:
  recursive_update: true
  config:
    extensions:  # in full, to leave out Jupyter Book's Thebe, which is unused and breaks a script on each page
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_exercise
      - sphinx_external_toc
      - sphinx_togglebutton
      - sphinx.ext.mathjax
      - sphinx-mathjax-offline
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinxcontrib.bibtex
      - lipidlab.runner.directives
      - lipidlab.runner.extension
    nb_custom_formats:
      .py: [jupytext.reads, {fmt: "py:percent"}]
    nb_execution_raise_on_error: true
    nb_code_prompt_show: "Show the code"
    nb_code_prompt_hide: "Hide the code"
    html_static_path: [book/_static]
    html_css_files: [lipidlab.css]
    html_copy_source: false
    autodoc_typehints: none
    autodoc_member_order: bysource
    napoleon_use_ivar: true
    add_module_names: false
    bibtex_default_style: plain
    suppress_warnings: [myst.domains, bibtex.duplicate_label]  # each chapter numbers its own references
    html_theme_options:
      navbar_persistent: []
      use_download_button: false
      show_toc_level: 1
