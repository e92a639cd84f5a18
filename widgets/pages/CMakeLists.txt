eigenscope_library(pages USES analysis base plot results spec store study)
