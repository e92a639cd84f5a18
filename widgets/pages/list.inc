// The files of this folder that declare a page, in the order of the tabs. A finished study opens on the first.
PAGE(findings_page)
PAGE(training_page)
PAGE(layers_page)
PAGE(maps_page)
PAGE(measures_page)
PAGE(results_page)
PAGE(robustness_page)
PAGE(details_page)
