eigenscope_library(pages HEADERS qt USES analysis base plot results spec store study)
