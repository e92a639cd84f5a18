eigenscope_library(pages HEADERS qt USES analysis base launch plot results spec store study)
